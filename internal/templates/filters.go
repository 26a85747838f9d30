package templates

import (
	"encoding/base64"
	"reflect"
	"regexp"
	"slices"
	"strings"

	standard "github.com/osteele/liquid/filters"
	"github.com/osteele/liquid/values"
)

// misuse says what is wrong with a filter's input, without quoting it. It is printed after the tag's source.
type misuse string

func (m misuse) Error() string { return string(m) }

const (
	errArguments misuse = "gives a filter the wrong number of arguments"
	errNoText    misuse = "has a list or an object where text is needed"
)

type filter struct {
	apply func(in any, args []any) (any, error)
	// takesNil is set on a filter that tests for a missing value.
	// Any other filter returns nil when it is given nil, so that printing the result is a Lack.
	takesNil bool
	// growth estimates the cost in advance, for a filter whose output can be many times larger than its input.
	growth func(in any, args []any) int
}

type filterTable map[string]*filter

var markup = regexp.MustCompile(`(?is)<script.*?</script>|<style.*?</style>|<!--.*?-->|<.*?>`)

var filters = func() filterTable {
	table := filterTable{}
	standard.AddStandardFilters(table)
	// These print Go's view of a value, at any depth.
	for _, name := range []string{"json", "inspect", "type"} {
		delete(table, name)
	}
	table.AddFilter("strip_html", func(text string) string { return markup.ReplaceAllString(text, "") })
	table.AddFilter("strip_newlines", strings.NewReplacer("\r\n", "", "\n", "").Replace)
	table.AddFilter("newline_to_br", strings.NewReplacer("\r\n", "<br />\n", "\n", "<br />\n").Replace)
	table.AddFilter("size", func(value any) int {
		object, _ := value.(map[string]any)
		return len(object) + values.Length(value)
	})
	for name, encoding := range map[string]*base64.Encoding{"base64": base64.StdEncoding, "base64_url_safe": base64.URLEncoding} {
		table.AddFilter(name+"_encode", func(text string) string { return encoding.EncodeToString([]byte(text)) })
		table.AddFilter(name+"_decode", func(text string) (string, error) {
			decoded, err := encoding.DecodeString(text)
			return string(decoded), err
		})
	}
	table["default"].takesNil = true
	table["replace"].growth = replaceGrowth
	table["date"].growth = dateGrowth
	table["date"].apply = readingDates(table["date"].apply)
	addListFilters(table)
	addArithmetic(table)
	addComparisons(table)
	return table
}()

// AddFilter takes one of the library's filters, and hands it numbers as they were written.
func (t filterTable) AddFilter(name string, function any) {
	f := reflect.ValueOf(function)
	t[name] = &filter{apply: func(in any, args []any) (any, error) {
		all := append([]any{in}, args...)
		for i, arg := range all {
			text, printable := spell(arg)
			switch {
			case name == "default" || i >= f.Type().NumIn():
			case isNumber(arg):
				all[i] = text
			case f.Type().In(i).Kind() == reflect.Slice && reflect.ValueOf(arg).Kind() != reflect.Slice:
				return nil, errNoList // The library would take an object's members in any order.
			case !printable && f.Type().In(i).Kind() != reflect.Slice && f.Type().In(i).Kind() != reflect.Interface:
				return nil, errNoText
			}
		}
		out, err := values.Call(f, all)
		if words, split := out.([]string); split {
			items := make([]any, len(words))
			for i, word := range words {
				items[i] = word
			}
			return items, err
		}
		return out, err
	}}
}

// guard returns the filter as the library calls it, paid for from the run's budget.
func (r *run) guard(name string, f *filter) func(in any, args ...any) (any, error) {
	return func(in any, args ...any) (out any, err error) {
		if !f.takesNil && (in == nil || slices.Contains(args, nil)) {
			return nil, nil
		}
		if in, err = r.admit(in); err != nil {
			return nil, err
		}
		for i := range args {
			if args[i], err = r.admit(args[i]); err != nil {
				return nil, err
			}
		}
		if f.growth != nil {
			if err := r.spend(f.growth(in, args)); err != nil {
				return nil, err
			}
		}
		if out, err = f.apply(in, args); err != nil {
			return nil, err
		}
		if text, isText := out.(string); isText && (name == "url_encode" || name == "newline_to_br") && text != in {
			r.madeBy[text] = name
		}
		// A value that a filter has emptied is as missing as one that came empty.
		if text, isText := out.(string); isText && isBlank(text) && name != "default" {
			if before, wasText := in.(string); !wasText || !isBlank(before) {
				return nil, nil
			}
		}
		return r.admit(out)
	}
}

func replaceGrowth(in any, args []any) int {
	if len(args) < 2 {
		return 0
	}
	text, _ := spell(in)
	old, _ := spell(args[0])
	replacement, _ := spell(args[1])
	return strings.Count(text, old) * len(replacement)
}

var wideField = regexp.MustCompile(`%[^A-Za-z%]*\d{3}`)

// dateGrowth allows for a format's fields, which may ask for any width.
func dateGrowth(_ any, args []any) int {
	format, _ := append(args, "")[0].(string)
	if wideField.MatchString(format) {
		return budget
	}
	return 100 * strings.Count(format, "%")
}
