package intake

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Repeats reports whether a valid offer repeats the stored notice of its id, as the SQL function would.
func (o Offer) Repeats(stored notice.Notice) bool {
	switch {
	case stored.Brand != o.Brand():
		return false
	case stored.To == "" && stored.Email == "":
		return true // It has been erased, so nothing is left to compare.
	case !o.sameNumber(stored.To), stored.Template != o.Notice.Template:
		return false
	case stored.Template == "":
		return stored.Text == o.Notice.Text
	}
	return sameJSON(decoded(stored.Data), decoded(o.Notice.Data))
}

// sameNumber also takes the forms in which the first release stored a number.
func (o Offer) sameNumber(stored string) bool {
	if stored == "" || o.Notice.To == "" {
		return stored == o.Notice.To
	}
	return stored == o.Notice.To || phone.AsDialled(stored, "") == o.Notice.To || stored == phone.AsDialled(o.typedTo, o.region)
}

func decoded(data notice.Data) (object any) {
	decoder := json.NewDecoder(strings.NewReader(string(cmp.Or(data, "{}"))))
	decoder.UseNumber()
	_ = decoder.Decode(&object) // Data that was checked or stored is valid.
	return object
}

// sameJSON compares as Postgres compares jsonb: names in any order, and numbers by their exact value.
func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameJSON)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameJSON)
	case json.Number:
		b, _ := b.(json.Number)
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	return a == b
}
