package intake

import (
	"strings"

	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// leftOut says which of two contacts could not be read, and why. The SQL function words the history's line from it.
type leftOut string

const (
	garbledNumber    leftOut = "garbled_number"
	impossibleNumber leftOut = "impossible_number"
	unclearCountry   leftOut = "unclear_country"
	garbledAddress   leftOut = "garbled_address"
)

var numberLeftOut = map[phone.Flaw]leftOut{
	phone.Garbled: garbledNumber, phone.Impossible: impossibleNumber, phone.Ambiguous: unclearCountry, phone.NoCountry: unclearCountry,
}

// withoutAddress judges a notice whose address was refused by its number, if it has one.
func (o Offer) withoutAddress(typed notice.Notice) Offer {
	if strings.TrimSpace(typed.To) == "" {
		return o
	}
	typed.Email = ""
	texted := normalized(typed)
	texted.leftOut, texted.unread = garbledAddress, o.Refusal
	return texted
}

// withoutNumber judges a notice whose number was refused by its address, if that is good.
func (o Offer) withoutNumber(typed notice.Notice, flaw phone.Flaw) Offer {
	if _, err := notice.ParseEmail(typed.Email); err != nil {
		return o
	}
	typed.To = ""
	mailed := normalized(typed)
	mailed.leftOut, mailed.unread = numberLeftOut[flaw], o.Refusal
	return mailed
}

// LeavesOut reports whether the offer goes on without that field, which is a contact that could not be read.
func (o Offer) LeavesOut(field string) bool { return o.unread != nil && o.unread.Field == field }

// WithoutMail is the refusal of an offer that leaves out its number, for a brand that cannot mail.
func (o Offer) WithoutMail() *notice.FieldError {
	return &notice.FieldError{Field: "to", Problem: o.unread.Problem + "; the address cannot take its place, because email is not set up"}
}
