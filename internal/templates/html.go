package templates

import (
	"fmt"
	"html"
	contextual "html/template"
	"regexp"
	"strings"
)

const lineBreak = "<br />"

// htmlFilters replace escape and escape_once in an HTML template. Every value there is escaped anyway, and must not be escaped twice.
var htmlFilters = func() filterTable {
	table := filterTable{}
	table.AddFilter("escape", func(text string) string { return text })
	table.AddFilter("escape_once", html.UnescapeString)
	return table
}()

// printHTML keeps as markup what the template itself made: the tags of a captured text, and those of newline_to_br.
func (r *run) printHTML(e *expression, text string) error {
	pieces := r.captured[e.token.args]
	switch {
	case pieces != nil:
	case r.madeBy[text] == "newline_to_br":
		for line := range strings.SplitSeq(text, lineBreak) {
			pieces = append(pieces, piece{lineBreak, false}, piece{line, true})
		}
		pieces = pieces[1:]
	default:
		pieces = written{{text, true}}
	}
	r.out = append(r.out, pieces...)
	return r.spend(len(text) + len(pieces)*itemCost)
}

// forOutlook finds the ends of a conditional comment. Outlook reads what lies between as HTML, so it is escaped as HTML.
var forOutlook = regexp.MustCompile(`<!--\[if [^\]<>]*\]>(<!-->|<!-- *-->)?|(<!-- *)?<!\[endif\]-->`)

// A link such as www.ups.com/track has no scheme, so a mail's reader would look for it beside the mail.
var (
	linkOpening = regexp.MustCompile(`(?i)\s(href|src)=["']?$`)
	bareAddress = regexp.MustCompile(`^[\pL\d-]+(\.[\pL\d-]+)+($|[/?#])`)
)

// escape leaves the values to html/template, which knows an attribute, a link and a style from text.
// It is handed the template's own markup, with an action in each value's place. An action starts with a NUL, which no template may hold.
func (r *run) escape(page written) (string, error) {
	var values []any
	action := func(value any) string {
		values = append(values, value)
		return fmt.Sprintf("\x00index . %d\x01", len(values)-1)
	}
	var source, out strings.Builder
	for i, p := range page {
		switch {
		case !p.isValue:
			source.WriteString(forOutlook.ReplaceAllStringFunc(p.text, func(end string) string {
				return action(contextual.HTML(end)) //nolint:gosec // It is the template's own text.
			}))
		case r.madeBy[p.text] == "url_encode":
			source.WriteString(action(contextual.URL(p.text))) //nolint:gosec // Its colons are encoded, so it has no scheme.
		case i > 0 && bareAddress.MatchString(p.text) && !page[i-1].isValue && linkOpening.MatchString(page[i-1].text):
			source.WriteString(action("https://" + p.text))
		default:
			source.WriteString(action(p.text))
		}
	}
	parsed, err := contextual.New("").Delims("\x00", "\x01").Parse(source.String())
	if err == nil {
		err = parsed.Execute(&out, values)
	}
	return strings.TrimSpace(out.String()), err
}
