package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md")

const referenceFile = "../docs/settings.md"

// The preamble has ´ for a backquote, which a raw string cannot hold.
const preamble = `# Settings

<!-- Generated from package config by: go test ./config -update -->

sendonce reads its settings from the environment. A command names every mistake in one message
before it starts, and never repeats a value. ´serve´ warns of any ´SENDONCE_´ name that it does not know.

The least that sends a text:

´´´sh
export DATABASE_URL=postgres://user:password@host:5432/shop
export TWILIO_ACCOUNT_SID=AC...
export TWILIO_AUTH_TOKEN=...
export TWILIO_FROM=+12025550100
´´´

- Space around a value is dropped, and an empty value is the same as none.
- Quotes that an env file leaves around a value are dropped too. Around a secret they are refused.
- A setting whose default is ´off´ also takes that word.
- A duration needs a unit: ´ms´, ´s´, ´m´, ´h´ or ´d´, as in ´90s´, ´1h30m´ or ´30d´.
- Lists are separated by commas. A list of separators alone is refused, and does not mean "allow all".
- Only the chosen gateway's settings are checked.
`

func TestReferenceMatchesTheSettings(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(preamble, "´", "`"))
	for _, section := range new(Config).sections() {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Default | Meaning | Too much, too little or wrong |\n|---|---|---|---|\n", section.title)
		for _, s := range section.settings {
			require.NotEmpty(t, s.meaning, s.name)
			require.NotEmpty(t, s.harm, s.name)
			fallback := "none"
			if s.fallback != "" {
				fallback = "`" + s.fallback + "`"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", s.name, fallback, s.meaning, s.harm)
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
