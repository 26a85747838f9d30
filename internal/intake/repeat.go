package intake

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Repeats reports whether the offer repeats the stored notice of its id, as Store would find.
func (o Offer) Repeats(stored notice.Notice) bool {
	switch {
	case o.Refusal != nil && len(o.misreadings()) == 0:
		return false
	case stored.AlreadyTold:
		return true
	case stored.Brand != o.Brand(), stored.Withdraw != o.Notice.Withdraw:
		return false
	case stored.Withdraw:
		return stored.Parcel == o.Notice.Parcel
	case o.Notice.AlreadyTold, stored.To == "" && stored.Email == "":
		return true // One of the two has nothing to compare, or has been erased.
	case !o.sameRecipient(stored), stored.Template != o.Notice.Template:
		return false
	case stored.Template == "":
		return stored.Text == o.Notice.Text
	}
	return sameJSON(decoded(stored.Data), decoded(o.Notice.Data))
}

// sameRecipient compares the number, in any form in which it was stored. With none, it compares the address.
func (o Offer) sameRecipient(stored notice.Notice) bool {
	switch to := o.Notice.To; {
	case stored.To == "":
		return to == "" && lowerASCII(stored.Email) == lowerASCII(o.Notice.Email)
	case to != "" && (stored.To == to || phone.AsDialled(stored.To, "") == to):
		return true
	}
	return slices.Contains(o.misreadings(), stored.To)
}

// lowerASCII leaves other letters alone, because Postgres folds those by its locale.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, text)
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
