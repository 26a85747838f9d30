// Package notice holds the words that every part of sendonce shares: what a
// notice is, the states it passes through, and how input is checked.
// It does no I/O.
package notice

import (
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sendonce/sendonce/internal/names"
)

// MaxTextLength is the most characters that a text may hold. It is Twilio's limit.
const MaxTextLength = 1600

const maxOrderLength = 64

// Notice is one message to one customer, as the order service offers it.
type Notice struct {
	// ID names this one message for good. Use one per parcel.
	ID string `json:"id"`
	// To is a phone number as people type it. It is stored as E.164.
	To string `json:"to"`
	// Country is the ISO 3166 code, or the English name, with which a national To is read.
	Country string `json:"country,omitempty"`
	Text    string `json:"text"`
	// OccurredAt is when the order shipped. It reads back as it was written.
	OccurredAt Time `json:"occurred_at,omitempty"`
	// TimeZone is the recipient's IANA zone, for quiet hours.
	TimeZone  string `json:"time_zone,omitempty"`
	SendAfter Time   `json:"send_after,omitempty"`
	ExpiresAt Time   `json:"expires_at,omitempty"`
	// Order is the order's number as the customer knows it, for search. It takes up to 64 characters.
	Order string `json:"order,omitempty"`
	// Brand chooses the senders that may send it. Empty is the brand "default". It is stored in lower case.
	Brand string `json:"brand,omitempty"`
	// Template names the file that words the text, in place of Text. Data fills it in, and Locale, a BCP 47 tag, chooses its language.
	Template string `json:"template,omitempty"`
	Data     Data   `json:"data,omitempty"`
	Locale   string `json:"locale,omitempty"`
	// Email is where the customer is told if no text can arrive. With it, To is optional.
	Email string `json:"email,omitempty"`
	// Parcel ties together the notices about one shipment. It is spelt like an ID.
	Parcel string `json:"parcel,omitempty"`
	// Withdraw makes this a withdrawal: it has no recipient or words, and cancels the notices of its Brand and Parcel.
	Withdraw bool     `json:"withdraw,omitempty"`
	Priority Priority `json:"priority,omitempty"`
	// Metadata is an object of strings, up to 1 KiB. It reads back, is in webhooks, and is erased with the text.
	Metadata Data `json:"metadata,omitempty"`
	// TraceParent is a W3C traceparent. A value that cannot be read is dropped.
	TraceParent string `json:"traceparent,omitempty"`
	// AlreadyTold records that another system has told the customer. It needs only ID, and any later offer of that ID is a repeat.
	AlreadyTold bool `json:"already_told,omitempty"`
}

// FieldError says which field of a notice is wrong, and how to mend it.
// It never repeats a field's value, such as a phone number, an address or a text.
type FieldError struct {
	// Field is the JSON name, or empty when the notice as a whole is unreadable.
	Field   string
	Problem string
}

func (e *FieldError) Error() string {
	if e.Field == "" {
		return e.Problem
	}
	return e.Field + ": " + e.Problem
}

const idRule = "must be 1 to 128 of A-Z a-z 0-9 . _ : - and start with a letter or digit"

var idPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// Normalize checks n and returns it as it is stored: To in E.164, no Country,
// Data without its spacing, and Locale in its usual form. The error is a *FieldError.
// It refuses an unreadable number or address even if the other is good. An offer is more lenient, and uses the good one.
func (n Notice) Normalize() (Notice, error) {
	if !idPattern.MatchString(n.ID) {
		return n, &FieldError{"id", idRule}
	}
	if err := n.normalizeMarks(); err != nil {
		return n, err
	}
	var to, email string
	var err error
	if n.Withdraw || n.AlreadyTold {
		n, err = n.silenced()
	} else if to, email, err = n.recipient(); err == nil {
		err = n.normalizeWording()
	}
	if err != nil {
		return n, err
	}
	n.TimeZone = strings.TrimSpace(n.TimeZone)
	if n.TimeZone != "" {
		if _, err := Zone(n.TimeZone); err != nil {
			return n, err
		}
	}
	if err := n.checkTimes(); err != nil {
		return n, err
	}
	n.Order = strings.TrimSpace(n.Order)
	if !utf8.ValidString(n.Order) || strings.ContainsFunc(n.Order, unicode.IsControl) || utf8.RuneCountInString(n.Order) > maxOrderLength {
		return n, &FieldError{"order", "must be at most 64 characters, on one line"}
	}
	brand, valid := names.Read(n.Brand)
	if !valid && strings.TrimSpace(n.Brand) != "" {
		return n, &FieldError{"brand", names.Rule}
	}
	n.To, n.Country, n.Email, n.Brand = to, "", email, brand
	return n, nil
}

// recipient reads the number and the address. Either may be missing, but not both.
func (n Notice) recipient() (to, email string, err error) {
	hasEmail := strings.TrimSpace(n.Email) != ""
	if !hasEmail || strings.TrimSpace(n.To) != "" {
		to, err = readRecipient(n.To, n.Country)
	}
	if hasEmail && err == nil {
		email, err = ParseEmail(n.Email)
	}
	return to, email, err
}

func textProblem(text string) string {
	switch {
	case strings.TrimSpace(text) == "":
		return "is required"
	case !utf8.ValidString(text):
		return "is not valid UTF-8"
	case strings.ContainsRune(text, 0):
		return "must not hold a NUL character"
	case utf8.RuneCountInString(text) > MaxTextLength:
		return "is longer than 1,600 characters"
	}
	return ""
}

func (n Notice) checkTimes() error {
	if _, ok := n.OccurredAt.Instant(); !ok {
		return &FieldError{"occurred_at", timeProblem}
	}
	sendAfter, ok := n.SendAfter.Instant()
	if !ok {
		return &FieldError{"send_after", timeProblem}
	}
	expiresAt, ok := n.ExpiresAt.Instant()
	if !ok {
		return &FieldError{"expires_at", timeProblem}
	}
	// Postgres keeps no more than microseconds.
	if n.ExpiresAt != "" && !expiresAt.Round(time.Microsecond).After(sendAfter.Round(time.Microsecond)) {
		return &FieldError{"expires_at", "must be later than send_after"}
	}
	return nil
}
