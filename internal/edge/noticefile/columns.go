package noticefile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// fields holds how each of a notice's own fields is taken from its cell.
var fields = map[string]func(n *notice.Notice, cell string){
	"id":          func(n *notice.Notice, cell string) { n.ID = cell },
	"to":          func(n *notice.Notice, cell string) { n.To = cell },
	"country":     func(n *notice.Notice, cell string) { n.Country = cell },
	"email":       func(n *notice.Notice, cell string) { n.Email = cell },
	"text":        func(n *notice.Notice, cell string) { n.Text = cell },
	"template":    func(n *notice.Notice, cell string) { n.Template = cell },
	"data":        func(n *notice.Notice, cell string) { n.Data = notice.Data(cell) },
	"locale":      func(n *notice.Notice, cell string) { n.Locale = cell },
	"order":       func(n *notice.Notice, cell string) { n.Order = cell },
	"brand":       func(n *notice.Notice, cell string) { n.Brand = cell },
	"time_zone":   func(n *notice.Notice, cell string) { n.TimeZone = cell },
	"occurred_at": func(n *notice.Notice, cell string) { n.OccurredAt = notice.Time(cell) },
	"send_after":  func(n *notice.Notice, cell string) { n.SendAfter = notice.Time(cell) },
	"expires_at":  func(n *notice.Notice, cell string) { n.ExpiresAt = notice.Time(cell) },
	"parcel":      func(n *notice.Notice, cell string) { n.Parcel = cell },
	"priority":    func(n *notice.Notice, cell string) { n.Priority = notice.Priority(cell) },
	"metadata":    func(n *notice.Notice, cell string) { n.Metadata = notice.Data(cell) },
	"traceparent": func(n *notice.Notice, cell string) { n.TraceParent = cell },
}

// alsoData names the fields that a template can print too.
var alsoData = []string{"order", "parcel", "priority"}

var fieldNames = slices.AppendSeq(slices.Collect(maps.Keys(fields)), maps.Keys(flags))

// spelt returns the field that a name stands for, as timezone and e_mail do, or else the name.
func spelt(name string) string {
	for _, field := range fieldNames {
		if strings.ReplaceAll(field, "_", "") == strings.ReplaceAll(name, "_", "") {
			return field
		}
	}
	return name
}

func isField(name string) bool { return fields[name] != nil || isFlag(name) }

// NoColumn, as a heading in Options.Headings, says that no column holds that name.
const NoColumn = "-"

// column says under which name the cell at that index of each row is read.
type column struct {
	name  string
	index int
	// mapped is set if the cell has a known use: Options.Headings names its column, or it is the ship date.
	mapped bool
}

type columns []column

// columnsOf leaves out the columns that have no heading, and those whose name was given to another.
func columnsOf(names []string, headings map[string]string) (all columns) {
	var given []string
	var read []int
	for _, name := range slices.Sorted(maps.Keys(headings)) {
		if headings[name] == NoColumn {
			given = append(given, spelt(name))
		} else if i := slices.Index(names, table.Name(headings[name])); i >= 0 {
			all, given, read = append(all, column{spelt(name), i, true}), append(given, spelt(name)), append(read, i)
		}
	}
	for i, name := range names {
		if name = spelt(name); name != "" && !slices.Contains(given, name) {
			all = append(all, column{name, i, slices.Contains(read, i)})
		}
	}
	return all
}

func (c columns) has(name string) bool {
	return slices.ContainsFunc(c, func(one column) bool { return one.name == name })
}

// named returns the columns whose name fits.
func (c columns) named(fits func(name string) bool) columns {
	return slices.DeleteFunc(slices.Clone(c), func(one column) bool { return !fits(one.name) })
}

// allSilent reports whether no row can have anything to send, so that none needs a recipient or words.
func (c columns) allSilent(options Options) bool {
	worded := c.has("text") || c.has("template") || options.Defaults.Template != ""
	return options.Defaults.AlreadyTold || !worded && len(c.named(isFlag)) > 0
}

// lacks names what the columns need to be a header. It is empty if they are one.
func (c columns) lacks(options Options) string {
	// With a phone under another heading, an email column alone would mail every customer.
	phone := slices.IndexFunc(c, func(one column) bool { return table.MentionsPhone(one.name) })
	var lacks []string
	if !c.has("id") {
		lacks = append(lacks, "no column id, which names each parcel for good (--column id=HEADING reads it from another)")
	}
	switch {
	case c.has("to"), c.allSilent(options):
	case phone >= 0:
		lacks = append(lacks, "no column to, for the phone number (--column to="+c[phone].name+" reads it from that one)")
	case !c.has("email"):
		lacks = append(lacks, "no column to, for the phone number (--column to=HEADING reads it from another)")
	}
	return strings.Join(lacks, ", and ")
}

// nearlyTimes holds headings that are most likely a misspelt time. To pass one over would send early or late.
var nearlyTimes = map[string]*regexp.Regexp{
	"send_after": regexp.MustCompile(`^(send|sned)_?(at|on|date|time|[afetr]{3,6})$|^(sent|sen|snd)_?after$`),
	"expires_at": regexp.MustCompile(`^(expires?|expire_?at|expires?_?(on|after)|ex(pri|ipr)es_?at)$`),
}

// check refuses a header with which every row would be misread.
func (c columns) check(names []string, options Options) error {
	for _, name := range slices.Sorted(maps.Keys(options.Headings)) {
		if heading := options.Headings[name]; heading != NoColumn && !slices.Contains(names, table.Name(heading)) {
			return fmt.Errorf("has no column %q, from which to read %s", heading, name)
		}
	}
	for i, one := range c {
		if c[:i].has(one.name) {
			return errors.New("has two columns named " + one.name + "; rename or remove one")
		}
		for meant, pattern := range nearlyTimes {
			if !one.mapped && !c.has(meant) && pattern.MatchString(one.name) {
				return errors.New("has a column " + one.name + ", which is not " + meant + "; rename it to that, or to something else if it is data")
			}
		}
	}
	if !c.has("template") && options.Defaults.Template == "" && !c.allSilent(options) {
		return c.checkTexts(options)
	}
	return nil
}

// checkTexts is for a file in which no row can have a template. It refuses the data that would be ignored.
func (c columns) checkTexts(options Options) error {
	if !c.has("text") {
		return errors.New("has no column text and no column template; add one, or name the template with --template")
	}
	if options.Defaults.Data != "" {
		return errors.New("has no column template and there is no --template, so nothing would use --data")
	}
	for _, name := range slices.Sorted(maps.Keys(options.Headings)) {
		if !isField(spelt(name)) && options.Headings[name] != NoColumn {
			return errors.New("has no column template and there is no --template, and in --column, " + name + " is not a field of a notice")
		}
	}
	return nil
}
