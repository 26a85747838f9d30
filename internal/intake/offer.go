// Package intake is what every door does with a notice: check it, and hand it to the SQL function.
// An order service builds it through enqueue, so it knows neither River nor a gateway.
package intake

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Offer is a notice that has been checked. It keeps little more than the text, whatever was sent.
type Offer struct {
	// Notice is normalized. A refused offer has its id, and maybe its text.
	Notice notice.Notice
	// Refusal is nil for a valid notice.
	Refusal *notice.FieldError
	// By names the token that offers it, for the history. It is empty at the other doors.
	By string
	// Rendered is set by a door that has the templates. Without it the send job renders them.
	Rendered Rendered

	// typedTo and region are set if the first release may have stored this notice under another number.
	typedTo, region string
	// unlessStored refuses a valid offer that repeats no stored notice.
	unlessStored *notice.FieldError
}

// Rendered is what a notice's template made: a text, or the subject and body of a mail.
type Rendered struct {
	Text    string `json:"text,omitempty"`
	Subject string `json:"subject,omitempty"`
	Body    string `json:"body,omitempty"`
}

// longestEcho bounds the invalid id that an answer repeats.
const longestEcho = 256

// Read checks a notice in JSON.
func Read(data []byte) Offer {
	typed, err := notice.Decode(data)
	offer := refused(typed.ID, err)
	if err == nil {
		offer = Check(typed)
	}
	if len(offer.Notice.ID) > longestEcho {
		offer.Notice.ID = ""
	}
	return offer
}

// Check judges a notice as it was typed.
func Check(typed notice.Notice) Offer {
	normal, err := typed.Normalize()
	// A trimmed value would keep its padding in memory.
	normal.TimeZone, normal.Order = strings.Clone(normal.TimeZone), strings.Clone(normal.Order)
	offer := Offer{Notice: normal}
	if err != nil {
		offer = refused(typed.ID, err)
	}
	if offer.Refusal != nil && offer.Refusal.Field != "to" || typed.To == offer.Notice.To || len(typed.To) > phone.MaxBytes {
		return offer
	}
	// The first release knew no brands and no templates.
	if brand, _ := names.Read(cmp.Or(strings.TrimSpace(typed.Brand), names.Default)); brand != names.Default || typed.Template != "" {
		return offer
	}
	if len(typed.Text) <= utf8.UTFMax*notice.MaxTextLength {
		region, _ := phone.Region(typed.Country) // An unknown one is refused under its own name.
		offer.Notice.Text, offer.typedTo, offer.region = typed.Text, typed.To, strings.Clone(region)
	}
	return offer
}

func refused(id string, err error) Offer {
	refusal, _ := errors.AsType[*notice.FieldError](err) // Package notice returns no other.
	return Offer{Notice: notice.Notice{ID: id}, Refusal: refusal}
}

// Brand returns the offer's brand. One that was omitted is the default.
func (o Offer) Brand() string { return cmp.Or(o.Notice.Brand, names.Default) }

// Size is about the bytes that storing the offer takes.
func (o Offer) Size() int {
	return len(o.Notice.Text) + len(o.Notice.Data) + len(o.Rendered.Text) + len(o.Rendered.Body)
}

// OnlyAsRepeat returns an offer that stores nothing. Unless it repeats a stored notice, it gets that refusal.
func (o Offer) OnlyAsRepeat(refusal *notice.FieldError) Offer {
	o.unlessStored = refusal
	return o
}

// Refuse returns an offer that is neither stored nor compared with what is. An earlier refusal stands.
func (o Offer) Refuse(refusal *notice.FieldError) Offer {
	return refused(o.Notice.ID, cmp.Or(o.Refusal, refusal))
}

// asDialled returns the offer as the first release read it, if that differs from today's reading.
func (o Offer) asDialled() (notice.Notice, bool) {
	to := phone.AsDialled(o.typedTo, o.region)
	if to == "" || to == o.Notice.To {
		return notice.Notice{}, false
	}
	dialled, err := notice.Notice{ID: o.Notice.ID, To: to, Text: o.Notice.Text}.Normalize()
	return dialled, err == nil
}

// HasValidID reports whether the id could be stored, whatever else is wrong.
func (o Offer) HasValidID() bool {
	// The id is checked first, so an error about another field means that the id is valid.
	return Check(notice.Notice{ID: o.Notice.ID}).Refusal.Field != "id"
}
