// Package intake is what every door does with a notice: check it, and hand it to the SQL function.
// An order service builds it through enqueue, so it knows neither River nor a gateway.
package intake

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Offer is a notice that has been checked. It keeps little more than the text, whatever was sent.
type Offer struct {
	// Notice is normalized. A refused offer has its id and, if only its number is at fault, all but its contacts.
	Notice notice.Notice
	// Refusal is nil for a valid notice.
	Refusal *notice.FieldError
	// By names the token that offers it, for the history. It is empty at the other doors.
	By string
	// Rendered is set by a door that has the templates. Without it the send job renders them.
	Rendered Rendered

	// leftOut and unread are set if one of two contacts could not be read.
	leftOut leftOut
	unread  *notice.FieldError
	// typedTo and region are set if an earlier release may have stored this notice under another number.
	typedTo, region string
	// unlessStored refuses a valid offer that repeats no stored notice.
	unlessStored *notice.FieldError
}

// Rendered is what a notice's template made: a text, or the subject, body and HTML of a mail.
type Rendered struct {
	Text    string `json:"text,omitempty"`
	Subject string `json:"subject,omitempty"`
	Body    string `json:"body,omitempty"`
	HTML    string `json:"html,omitempty"`
}

// longestEcho bounds the invalid id that an answer repeats.
const longestEcho = 256

// Read checks a notice in JSON.
func Read(data []byte) Offer { return read(data, false) }

// ReadAsTold is Read for a notice that was already told, whether or not it says so.
func ReadAsTold(data []byte) Offer { return read(data, true) }

func read(data []byte, told bool) Offer {
	typed, err := notice.Decode(data)
	typed.AlreadyTold = typed.AlreadyTold || told
	offer := refused(typed.ID, err)
	if err == nil {
		offer = Check(typed)
	}
	if len(offer.Notice.ID) > longestEcho {
		offer.Notice.ID = ""
	}
	return offer
}

// Check judges a notice as it was typed. Of two contacts, one that cannot be read is left out.
// A number that lacks only its country is refused even so: the caller can mend that, and would otherwise never text anyone.
func Check(typed notice.Notice) Offer { return check(typed, true) }

// CheckFinal is Check for a caller that can mend nothing, so a number that lacks its country is left out too.
func CheckFinal(typed notice.Notice) Offer { return check(typed, false) }

func check(typed notice.Notice, mendable bool) Offer {
	offer := normalized(typed)
	if typed.Withdraw || typed.AlreadyTold {
		return offer
	}
	region, _ := phone.Region(typed.Country) // An unknown one is refused under its own name.
	if offer.refuses("email") {
		offer = offer.withoutAddress(typed)
	}
	if offer.refuses("to") {
		if flaw := phone.FlawOf(typed.To, region); flaw != phone.NoCountry || !mendable {
			offer = offer.withoutNumber(typed, flaw)
		}
	}
	if offer.refuses("to") {
		// An earlier release may have taken the number, so the rest is kept to be compared.
		rest := typed
		rest.To, rest.Email = "", "stand-in@example.com"
		kept := normalized(rest)
		if kept.Refusal != nil {
			return offer
		}
		offer.Notice = kept.Notice
		offer.Notice.Email = ""
	} else if offer.Refusal != nil || typed.To == offer.Notice.To {
		return offer
	}
	if len(typed.To) <= phone.MaxBytes {
		offer.typedTo, offer.region = typed.To, strings.Clone(region)
	}
	return offer
}

func normalized(typed notice.Notice) Offer {
	normal, err := typed.Normalize()
	if err != nil {
		return refused(typed.ID, err)
	}
	// A trimmed value would keep its padding in memory.
	normal.TimeZone, normal.Order = strings.Clone(normal.TimeZone), strings.Clone(normal.Order)
	return Offer{Notice: normal}
}

func (o Offer) refuses(field string) bool { return o.Refusal != nil && o.Refusal.Field == field }

func refused(id string, err error) Offer {
	refusal, _ := errors.AsType[*notice.FieldError](err) // Package notice returns no other.
	return Offer{Notice: notice.Notice{ID: id}, Refusal: refusal}
}

// Brand returns the offer's brand. One that was omitted is the default.
func (o Offer) Brand() string { return cmp.Or(o.Notice.Brand, names.Default) }

// Silent reports whether the offer is a withdrawal or was already told, and so has no recipient or words.
func (o Offer) Silent() bool { return o.Notice.Withdraw || o.Notice.AlreadyTold }

// Size is about the bytes that storing the offer takes.
func (o Offer) Size() int {
	return len(o.Notice.Text) + len(o.Notice.Data) + len(o.Notice.Metadata) + len(o.Rendered.Text) + len(o.Rendered.Body) + len(o.Rendered.HTML)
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

// misreadings returns the other numbers under which an earlier release may have stored the offer.
func (o Offer) misreadings() []string {
	return slices.DeleteFunc(phone.Misreadings(o.typedTo, o.region), func(number string) bool { return number == o.Notice.To })
}

// HasValidID reports whether the id could be stored, whatever else is wrong.
func (o Offer) HasValidID() bool {
	// The id is checked first, so an error about another field means that the id is valid.
	return !normalized(notice.Notice{ID: o.Notice.ID}).refuses("id")
}
