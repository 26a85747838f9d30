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

sendonce reads these environment variables when it starts. [Running in production](../start/production.md) shows those that most shops set, and OpenTelemetry's own turn [tracing](../operate/monitoring.md#tracing) on.
A command names all mistakes at once, and never prints a value. A name that is nearly a setting's, such as ´SENDONCE_ONLYTO´, is a mistake, and any other unknown ´SENDONCE_´ name warns.

- An empty value is the same as none. Space and quotes around a value are dropped, but quotes around a secret are refused, because they could be part of it.
- A *secret* can come from a file instead, as in ´DATABASE_URL_FILE=/run/secrets/database_url´. Setting both is a mistake.
- A setting whose default is ´off´ also takes that word.
- A duration needs a unit, as in ´500ms´, ´1h30m´ or ´30d´. A list has commas between its items.
`

func TestReferenceMatchesTheSettings(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(preamble, "´", "`"))
	for _, section := range new(Config).sections() {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Default | Meaning |\n|---|---|---|\n", section.title)
		for _, s := range section.settings {
			require.NotEmpty(t, s.meaning, s.name)
			fallback := "none"
			if s.fallback != "" {
				fallback = "`" + s.fallback + "`"
			}
			words := strings.TrimSpace(s.meaning + " " + s.advice)
			if s.secret {
				words += " *Secret.*"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", s.name, fallback, words)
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
