package noticefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// readRows reads CSV.
func readRows(input io.Reader, options Options, emit emit) error {
	var widest []string
	rows, err := table.NewReader(input, func(names []string) bool {
		if len(names) > len(widest) {
			widest = names
		}
		return columnsOf(names, options.Headings).lacks() == ""
	})
	if err != nil {
		return err
	}
	if rows.Columns == nil {
		return noHeader(rows, widest, options)
	}
	reader := rowReader{columns: columnsOf(rows.Columns, options.Headings), options: options}
	if err := reader.columns.check(rows.Columns, options); err != nil {
		return fmt.Errorf("the header on line %d %w", rows.HeaderLine, err)
	}
	for _, c := range reader.columns {
		if table.NamesCountry(c.name) && !reader.columns.has("country") {
			reader.unreadCountries = append(reader.unreadCountries, c)
		}
	}
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := emit(Entry{Place{Line: row.Line}, reader.offer(row)}); err != nil {
			return err
		}
	}
}

// noHeader explains by the first of the widest rows, which is most likely meant as the header. An empty file is no mistake.
func noHeader(rows *table.Reader, widest []string, options Options) error {
	_, err := rows.Next()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("the input is not JSON, and as CSV it has no header such as id,to,text within its first %d lines: the likeliest line has %s",
		table.MaxTitleLines+1, columnsOf(widest, options.Headings).lacks())
}

type rowReader struct {
	columns columns
	// unreadCountries give the customer's country, where no column is read as that field.
	unreadCountries columns
	options         Options
	toldUnused      sync.Once
}

func (r *rowReader) offer(row table.Row) intake.Offer {
	if row.Problem != "" {
		return refused("", "", row.Problem)
	}
	n := r.options.Defaults
	n.Template, n.Data = "", ""
	for _, c := range r.columns {
		if into := field(&n, c.name); into != nil {
			*into = cmp.Or(row.Cells[c.index], *into)
		}
	}
	// A row's own text stands in for the template that the others share.
	if n.Text == "" {
		n.Template = cmp.Or(n.Template, r.options.Defaults.Template)
	}
	for _, c := range r.columns {
		if damage := table.Damage(row.Cells[c.index]); damage != "" && (n.Template != "" || isField(c.name)) && !intake.Check(n).LeavesOut(c.name) {
			return refused(n.ID, c.name, damage)
		}
	}
	if name := r.otherCountry(row, n); name != "" {
		return refused(n.ID, "to", "is a national number, and the column "+name+" has another country than --country; read that column with --column country="+name)
	}
	if n.Template == "" {
		r.toldUnused.Do(r.tellUnused)
		return intake.Check(n)
	}
	var err error
	if n.Data, err = r.data(row, n.Data); err != nil {
		return refused(n.ID, "data", `must be a JSON object, such as {"order": "1042"}`)
	}
	return intake.Check(n)
}

// otherCountry names a column by whose country the number is not the one that the default country makes of it, which may be a stranger's.
func (r *rowReader) otherCountry(row table.Row, n notice.Notice) string {
	for _, c := range r.unreadCountries {
		if region, known := phone.Region(row.Cells[c.index]); known && region != "" && !strings.EqualFold(region, n.Country) {
			own, _ := notice.ParsePhone(n.To, region)
			if byDefault, _ := notice.ParsePhone(n.To, n.Country); byDefault != own {
				return c.name
			}
		}
	}
	return ""
}

// data binds every other column, an empty cell too, so that a template can test it. The order is both a field and data.
// Each cell stays text, so 0012 keeps its zeros.
func (r *rowReader) data(row table.Row, own notice.Data) (notice.Data, error) {
	data := map[string]json.RawMessage{}
	for _, object := range []notice.Data{r.options.Defaults.Data, own} {
		var values map[string]json.RawMessage
		if err := json.Unmarshal([]byte(cmp.Or(object, "{}")), &values); err != nil {
			return "", err
		}
		maps.Copy(data, values)
	}
	for _, c := range r.columns {
		if cell := row.Cells[c.index]; (c.name == "order" || !isField(c.name)) && (cell != "" || data[c.name] == nil) {
			data[c.name], _ = json.Marshal(cell) // A string always encodes.
		}
	}
	encoded, err := json.Marshal(data)
	return notice.Data(encoded), err
}

func (r *rowReader) tellUnused() {
	var unused []string
	for _, c := range r.columns {
		if !c.mapped && !isField(c.name) {
			unused = append(unused, c.name)
		}
	}
	if len(unused) > 0 && r.options.Unused != nil {
		r.options.Unused(unused)
	}
}
