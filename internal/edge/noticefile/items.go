package noticefile

import (
	"regexp"
	"slices"

	"github.com/sendonce/sendonce/internal/table"
)

var (
	itemHeading   = regexp.MustCompile(`item|product|article|(^|_)(sku|qty|quantity)($|_)`)
	parcelHeading = regexp.MustCompile(`tracking|waybill|consignment`)
)

// items follows an export that has a row for each item of a parcel. The first of those rows is the notice.
type items struct {
	// listed is set if the header speaks of items.
	listed bool
	// own are the columns in which a further item cannot differ from the first.
	own   columns
	first table.Row
}

func itemsOf(all columns) items {
	return items{
		listed: len(all.named(itemHeading.MatchString)) > 0,
		own:    all.named(func(name string) bool { return isField(name) || parcelHeading.MatchString(name) }),
	}
}

// continues reports whether the row only adds an item. Some exports repeat the parcel's cells there, and some leave them empty.
func (it *items) continues(row table.Row) bool {
	if it.listed && row.Cells != nil && it.first.Cells != nil && it.sameParcel(row) {
		return true
	}
	it.first = row
	return false
}

func (it *items) sameParcel(row table.Row) bool {
	var repeated []string
	for _, c := range it.own {
		switch cell := table.Value(row.Cells[c.index]); cell {
		case "":
		case it.first.Cells[c.index]:
			repeated = append(repeated, c.name)
		default:
			return false
		}
	}
	if slices.Contains(repeated, "id") {
		return true
	}
	// If the row does not repeat the id, something else must tie it to the parcel's first row.
	// Exports start each row with the order's number.
	return slices.Contains(repeated, "order") || !slices.Contains(repeated, "to") && row.Cells[0] != "" && row.Cells[0] == it.first.Cells[0]
}
