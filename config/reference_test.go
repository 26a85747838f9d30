package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite docs/reference/settings.md")

const referenceFile = "../docs/reference/settings.md"

// The preamble has ´ for a backquote, which a raw string cannot hold.
const preamble = `# Settings

<!-- Generated from package config by: go test ./config -update -->

This page lists every setting. sendonce reads them from environment variables when it starts, so restart it after a change.
[Your first text](../start/first-text.md) shows the few that you need, and [Running in production](../start/production.md) those that most shops add.

If any are wrong, a command names all the mistakes in one message, and never prints a value. A name that is nearly a setting's, such as
´SENDONCE_ONLYTO´, is a mistake too. ´serve´ and ´doctor´ warn of any other ´SENDONCE_´ name that they do not know.

- Space around a value is dropped, and an empty value is the same as none.
- Quotes that an env file leaves around a value are dropped too. Around a secret they are refused, because they could be part of it.
- A setting marked *secret* can come from a file instead: set ´NAME_FILE´ to its path, as in ´DATABASE_URL_FILE=/run/secrets/database_url´.
  The line end after the value is dropped. It is a mistake to set both, or to name a file that is empty or cannot be read.
- A setting whose default is ´off´ also takes that word.
- A duration needs a unit: ´ms´, ´s´, ´m´, ´h´ or ´d´, as in ´90s´, ´1h30m´ or ´30d´.
- A list has commas between its items. A list of only commas is refused, and does not mean "allow all".
- Only the settings of the gateway that you chose are checked. The *gateway* is the provider that sends the texts, Twilio or Bird.
- OpenTelemetry's own ´OTEL_´ variables turn [tracing](../tracing.md) on.

A *notice* is one text that one customer should get. It is *in doubt* when sendonce asked the gateway to send it and got no clear answer.
The *reconciler* is the background job that then searches the gateway's log to find out.
`

func TestReferenceMatchesTheSettings(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(preamble, "´", "`"))
	for _, section := range new(Config).sections() {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Default | Meaning |\n|---|---|---|\n", section.title)
		for _, s := range section.settings {
			require.NotEmpty(t, s.meaning, s.name)
			require.NotEmpty(t, s.advice, s.name)
			fallback := "none"
			if s.fallback != "" {
				fallback = "`" + s.fallback + "`"
			}
			if s.secret {
				s.meaning += " *Secret.*"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", s.name, fallback, s.meaning)
		}
		page.WriteString("\n")
		for _, s := range section.settings {
			fmt.Fprintf(&page, "- **`%s`.** %s\n", s.name, s.advice)
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(referenceFile, []byte(page.String()), 0o644))
	}
	written, err := os.ReadFile(referenceFile)
	require.NoError(t, err)
	require.Equal(t, page.String(), string(written), "run: go test ./config -update")
}

func TestNoMistakeRepeatsItsValue(t *testing.T) {
	t.Parallel()
	for _, section := range new(Config).sections() {
		for _, s := range section.settings {
			_, err := Load([]string{"SENDONCE_GATEWAY=" + section.gateway, s.name + "=postgres://u:hunter2\n%zz@["}, 0)
			require.ErrorContains(t, err, s.name)
			require.NotContains(t, strings.ToLower(err.Error()), "hunter2")
		}
	}
}
