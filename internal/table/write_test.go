package table

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANameStaysTextInASpreadsheet(t *testing.T) {
	for _, name := range []string{"007", "1e5", "3-4", "2026-03-01", "may-26", "1-march", "true", "5pm", "=1+1", "+1", "-1", "@a", " =1", "＝1", "3/4", "1.50", "10:30", "50%"} {
		require.Equal(t, "'"+name, AsText(name))
	}
	for _, name := range []string{"acme", "may", "7eleven", "market-1", "route-2", "US"} {
		require.Equal(t, name, AsText(name))
	}
}

func TestNoFormulaFollowsASeparatorOfAnotherLocale(t *testing.T) {
	for cell, want := range map[string]string{
		"Hi Zed;=1+1;x": "Hi Zed;'=1+1;x", `a;"=1"`: `a;'"=1"`, "a\t@b\n+1": "a\t'@b\n'+1", "\n=1": "'\n'=1", "one; two = 2": "one; two = 2",
	} {
		require.Equal(t, want, AsText(cell))
	}
}
