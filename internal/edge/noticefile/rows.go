package noticefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// readRows reads a table.
func readRows(file *table.File, options Options, emit emit) error {
	var widest []string
	rows, err := file.Rows(func(names []string) bool {
		if len(names) > len(widest) {
			widest = names
		}
		return columnsOf(names, options.Headings).lacks(options) == ""
	})
	if err != nil {
		return err
	}
	if rows.Columns == nil {
		return noHeader(rows, widest, options)
	}
	reader, err := newRowReader(rows.Columns, options)
	if err != nil {
		return fmt.Errorf("the header on line %d %w", rows.HeaderLine, err)
	}
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := emit(reader.entry(row)); err != nil {
			return err
		}
	}
}

// noHeader says what the widest row lacks, as that row is most likely meant as the header.
// An empty file is more likely an export that failed than a quiet day, which would have its header.
func noHeader(rows *table.Reader, widest []string, options Options) error {
	_, err := rows.Next()
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the input is empty; on a day with nothing to send, a table still has its header, and JSON is []")
	case err != nil:
		return err
	}
	return fmt.Errorf("the input is not JSON, and as a table it has no header such as id,to,text within its first %d lines: the likeliest line has %s",
		table.MaxTitleLines+1, columnsOf(widest, options.Headings).lacks(options))
}

type rowReader struct {
	headings []string
	columns  columns
	// unreadCountries give the customer's country, where no column is read as that field.
	unreadCountries columns
	// shipDate is the heading from which occurred_at is read, if that is not the field's own.
	shipDate string
	items    items
	options  Options
	// noted holds the causes that have had a note already. notes holds the notes of the row that is being read.
	noted map[string]bool
	notes []string
}

func newRowReader(names []string, options Options) (*rowReader, error) {
	r := &rowReader{headings: names, columns: columnsOf(names, options.Headings), options: options, noted: map[string]bool{}}
	if err := r.columns.check(names, options); err != nil {
		return nil, err
	}
	if err := r.findShipDate(); err != nil {
		return nil, err
	}
	if !r.columns.has("country") && options.Headings["country"] != NoColumn {
		r.unreadCountries = r.columns.named(table.NamesCountry)
	}
	r.items = itemsOf(r.columns)
	return r, nil
}

func (r *rowReader) entry(row table.Row) Entry {
	entry := Entry{Place: Place{Line: row.Line}, FurtherItem: r.items.continues(row)}
	if !entry.FurtherItem {
		entry.Offer = r.offer(row)
		entry.Notes, r.notes = r.notes, nil
	}
	return entry
}

// note adds a note to the current row, unless an earlier row had one for the same cause.
func (r *rowReader) note(cause string, words func() string) {
	if !r.noted[cause] {
		r.noted[cause] = true
		if note := words(); note != "" {
			r.notes = append(r.notes, note)
		}
	}
}

// A program that takes a column for decimals writes 1042.0. In the data, a short one such as 2.0 may be meant.
var (
	decimalOrder = regexp.MustCompile(`^(\d+)[.,]00?$`)
	decimalData  = regexp.MustCompile(`^(\d{4,})\.0$`)
)

// value returns what the column's cell stands for.
func (c column) value(row table.Row) string {
	cell, decimal := row.Cells[c.index], decimalData
	switch {
	case c.name == "to":
		// A placeholder such as N/A stays, so that intake.Check treats it as it does at every other door.
		return cell
	case c.name == "order":
		decimal = decimalOrder
	case isField(c.name):
		return table.Value(cell)
	}
	if whole := decimal.FindStringSubmatch(cell); whole != nil {
		return whole[1]
	}
	return table.Value(cell)
}

func (r *rowReader) offer(row table.Row) intake.Offer {
	if row.Problem != "" {
		return refused("", "", row.Problem)
	}
	n := r.options.Defaults
	n.Template, n.Data = "", ""
	if refusal := r.readFlags(row, &n); refusal != nil {
		return refused("", refusal.Field, refusal.Problem)
	}
	silent := n.Withdraw || n.AlreadyTold
	if silent {
		n.SendAfter, n.ExpiresAt = "", "" // The defaults are for the rows that send.
	}
	values := make([]string, len(r.columns))
	for i, c := range r.columns {
		if r.drops(n, c.name) {
			continue
		}
		if values[i] = c.value(row); values[i] != "" && fields[c.name] != nil {
			fields[c.name](&n, values[i])
		}
	}
	// A row's own text stands in for the template that the others share.
	if n.Text == "" && !silent {
		n.Template = cmp.Or(n.Template, r.options.Defaults.Template)
	}
	// This refusal comes after the check for damage, which explains a bad cell better.
	timeRefusal := r.readTimes(row, &n)
	for i, c := range r.columns {
		if isField(c.name) && table.Garbled(values[i]) {
			return refused(n.ID, c.name, "is not UTF-8; "+table.EncodingAdvice)
		}
		if damage := table.Damage(values[i]); damage != "" && (n.Template != "" || isField(c.name)) && !intake.Check(n).LeavesOut(c.name) {
			return refused(n.ID, c.name, damage)
		}
	}
	if timeRefusal != nil {
		return refused(n.ID, timeRefusal.Field, timeRefusal.Problem)
	}
	if name := r.otherCountry(row, n); name != "" {
		return refused(n.ID, "to", "is a national number, and the column "+name+" has an unknown country, or another than --country; read that column with --column country="+name+
			", or pass it over with --column country="+NoColumn)
	}
	if n.Template == "" {
		if !silent {
			r.note("", r.unused)
		}
		return intake.Check(n)
	}
	var err error
	if n.Data, err = r.data(row.Line, values, n.Data); err != nil {
		return refused(n.ID, "data", `must be a JSON object, such as {"order": "1042"}`)
	}
	return intake.Check(n)
}

// otherCountry returns the name of an unused country column whose value is not known, or gives another number than the default country does.
// The default's number may then be a stranger's.
func (r *rowReader) otherCountry(row table.Row, n notice.Notice) string {
	for _, c := range r.unreadCountries {
		if country := table.Country(c.name, row.Cells[c.index]); country != "" && !strings.EqualFold(country, n.Country) {
			own, _ := notice.ParsePhone(n.To, country)
			if byDefault, _ := notice.ParsePhone(n.To, n.Country); byDefault != own {
				return c.name
			}
		}
	}
	return ""
}

// linkHeading marks a column of links. A spreadsheet's link gives only its label, such as "Track".
var linkHeading = regexp.MustCompile(`(^|_|tracking)(url|link)$`)

// data binds every other column, an empty cell too, so that a template can test it.
// Each cell stays text, so 0012 keeps its zeros.
func (r *rowReader) data(line int, values []string, own notice.Data) (notice.Data, error) {
	data := map[string]json.RawMessage{}
	for _, object := range []notice.Data{r.options.Defaults.Data, own} {
		var given map[string]json.RawMessage
		if err := json.Unmarshal([]byte(cmp.Or(object, "{}")), &given); err != nil {
			return "", err
		}
		maps.Copy(data, given)
	}
	for i, c := range r.columns {
		switch value := values[i]; {
		case isField(c.name) && !slices.Contains(alsoData, c.name):
		case table.Garbled(value):
			delete(data, c.name)
			r.note(c.name, func() string {
				return fmt.Sprintf("the column %s is not UTF-8, first on line %d. Such cells are left out, and a template that needs one waits; %s", c.name, line, table.EncodingAdvice)
			})
		case linkHeading.MatchString(c.name) && value != "" && !strings.ContainsAny(value, "./:"):
			delete(data, c.name)
			r.note(c.name+" label", func() string {
				return fmt.Sprintf("the column %s has a label in place of an address, first on line %d. Such cells are left out, and a template that needs one waits; "+
					"put the address itself in the cell", c.name, line)
			})
		case value != "" || data[c.name] == nil:
			data[c.name], _ = json.Marshal(value) // A string always encodes.
		}
	}
	encoded, err := json.Marshal(data)
	return notice.Data(encoded), err
}

func (r *rowReader) unused() string {
	var unused []string
	for _, c := range r.columns {
		if !c.mapped && !isField(c.name) && c.name != clockOf(r.shipDate) {
			unused = append(unused, c.name)
		}
	}
	if len(unused) == 0 {
		return ""
	}
	return "these columns are not fields of a notice, so a row with no template does not use them: " + strings.Join(unused, ", ")
}
