package command

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"
)

func addJSONFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json") // A command without the flag prints for people.
	return asJSON
}

// answer prints value as JSON if --json is set, and otherwise what forPeople writes.
func answer[Value any](cmd *cobra.Command, value Value, forPeople func(*page)) error {
	if !wantsJSON(cmd) {
		return printPage(cmd.OutOrStdout(), forPeople)
	}
	return printJSON(cmd, value)
}

func printJSON[Value any](cmd *cobra.Command, value Value) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON leaves the controls above ASCII as they are, and some terminals obey them.
	_, err := io.WriteString(cmd.OutOrStdout(), escape(encoded.String(), func(r rune) string {
		if r < ' ' {
			return string(r)
		}
		return fmt.Sprintf(`\u%04x`, r)
	}))
	return err
}

// page is output for people. Neighbouring rows line up, and nothing on it can steer a terminal.
type page struct{ columns *tabwriter.Writer }

func printPage(to io.Writer, write func(*page)) error {
	p := &page{tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)}
	write(p)
	return p.columns.Flush()
}

func (p *page) row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = plain(cell)
	}
	fmt.Fprintln(p.columns, strings.TrimRight(strings.Join(safe, "\t"), "\t"))
}

// field is a row that is left out when it has no value.
func (p *page) field(name, value string) {
	if value != "" {
		p.row(name, value)
	}
}

// plain spells out the characters that a terminal would obey.
func plain(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(spell(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-1]) + "…"
}

func number[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// counted writes "1 notice" or "2 notices".
func counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// stamp writes a time in a form that --since takes. It is empty for nil.
func stamp(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func age(now, then time.Time) string { return max(now.Sub(then), 0).Round(time.Second).String() }

// progress returns a function that prints a line on stderr, at most one a second and none for quick work.
func progress(cmd *cobra.Command) func(line string) {
	pace := rate.NewLimiter(1, 1)
	pace.Allow()
	return func(line string) {
		if pace.Allow() {
			cmd.PrintErrln(line)
		}
	}
}
