package intake

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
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
	}
	return o.sameRecipient(stored) && wording(stored) == wording(o.Notice)
}

// Digest is what RepeatsDigest needs of a valid offer, in so few bytes that a dry run can keep millions.
// It is zero for one that was already told.
type Digest struct {
	kind    [2]byte
	content [4]byte
}

func (o Offer) Digest() Digest {
	if o.Notice.AlreadyTold {
		return Digest{}
	}
	return o.digest()
}

// RepeatsDigest is Repeats for an earlier offer of the same id that was never stored.
func (o Offer) RepeatsDigest(earlier Digest) bool {
	own := o.digest()
	return earlier == Digest{} || earlier == own || o.Notice.AlreadyTold && earlier.kind == own.kind
}

func (o Offer) digest() Digest {
	kind, content := o.Brand(), cmp.Or(o.Notice.To, lowerASCII(o.Notice.Email))+"\x00"+wording(o.Notice)
	if o.Notice.Withdraw {
		kind, content = kind+" withdraws", o.Notice.Parcel
	}
	kindSum, contentSum := sha256.Sum256([]byte(kind)), sha256.Sum256([]byte(kind+"\x00"+content))
	return Digest{[2]byte(kindSum[:]), [4]byte(contentSum[:])}
}

// wording is a notice's text, or else its template and data, whatever those have made.
func wording(n notice.Notice) string {
	if n.Template == "" {
		return "\x00" + n.Text
	}
	data, _ := json.Marshal(exact(decoded(n.Data))) // What was decoded encodes, with its names in order.
	return n.Template + "\x00" + string(data)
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

// exact spells each number one way, because Postgres compares those of jsonb by their value.
func exact(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = exact(member)
		}
	case []any:
		for i, member := range value {
			value[i] = exact(member)
		}
	case json.Number:
		if number, ok := new(big.Rat).SetString(string(value)); ok {
			places, _ := number.FloatPrec()
			return json.Number(number.FloatString(places))
		}
	}
	return value
}
