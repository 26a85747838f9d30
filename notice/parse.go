package notice

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// MaxJSONBytes is the most that one notice may take as JSON. The longest text
// fits with every character escaped.
const MaxJSONBytes = 32 << 10

// Parse is Decode followed by Normalize.
func Parse(data []byte) (Notice, error) {
	n, err := Decode(data)
	if err != nil {
		return n, err
	}
	return n.Normalize()
}

// Decode reads one notice from JSON, as it was written. It refuses unknown and
// repeated fields, because a misspelt send_after would send the text early.
// The error is a *FieldError; with it comes as much of the notice as was read.
func Decode(data []byte) (Notice, error) {
	var n Notice
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	switch {
	case len(data) > MaxJSONBytes:
		return n, &FieldError{Problem: "a notice may take at most 32 KiB"}
	case !utf8.Valid(data):
		return n, &FieldError{Problem: "a notice must be UTF-8"}
	}
	if !json.Valid(data) {
		return n, &FieldError{Problem: "a notice must be valid JSON: " + json.Unmarshal(data, new(json.RawMessage)).Error()}
	}
	object := gjson.ParseBytes(data)
	if !object.IsObject() {
		return n, &FieldError{Problem: "a notice must be a JSON object with id, to and text"}
	}
	err := n.readFields(object)
	return n, err
}

// wholeNumber takes the digits as they are written, because a float would round a long order number.
var wholeNumber = regexp.MustCompile(`^([0-9]+)(?:\.0+)?$`)

// readFields reads on past the first mistake, so that the caller still learns the id.
func (n *Notice) readFields(object gjson.Result) (first error) {
	seen := map[string]bool{}
	for name, value := range object.ForEach {
		var err error
		if seen[name.Str] {
			err = &FieldError{printable(name.Str), "is given twice"}
		} else {
			err = n.readField(name.Str, value)
		}
		seen[name.Str], first = true, cmp.Or(first, err)
	}
	return first
}

func (n *Notice) readField(name string, read gjson.Result) error {
	value := []byte(read.Raw)
	switch field := n.field(name); {
	case name == "withdraw":
		return readFlag(name, value, &n.Withdraw)
	case name == "already_told":
		return readFlag(name, value, &n.AlreadyTold)
	case field == nil:
		return &FieldError{printable(name), "is not a field of a notice"}
	case name == "data" || name == "metadata":
		return (*Data)(field).UnmarshalJSON(value)
	case name == "order" && wholeNumber.Match(value):
		*field = string(wholeNumber.FindSubmatch(value)[1])
	case read.Type == gjson.String && len(read.Str)+len(`""`) == len(value):
		*field = strings.Clone(read.Str) // It has no escape.
	case json.Unmarshal(value, field) == nil, name == "traceparent":
	case name == "order":
		return &FieldError{name, "must be a string, or a whole number in digits"}
	default:
		return &FieldError{name, "must be a string"}
	}
	return nil
}

func readFlag(name string, value json.RawMessage, flag *bool) error {
	if string(value) != `""` && json.Unmarshal(value, flag) != nil {
		return &FieldError{name, "must be true or false"}
	}
	return nil
}

func (n *Notice) field(name string) *string {
	switch name {
	case "id":
		return &n.ID
	case "to":
		return &n.To
	case "country":
		return &n.Country
	case "text":
		return &n.Text
	case "occurred_at":
		return (*string)(&n.OccurredAt)
	case "time_zone":
		return &n.TimeZone
	case "send_after":
		return (*string)(&n.SendAfter)
	case "expires_at":
		return (*string)(&n.ExpiresAt)
	case "order":
		return &n.Order
	case "brand":
		return &n.Brand
	case "template":
		return &n.Template
	case "data":
		return (*string)(&n.Data)
	case "locale":
		return &n.Locale
	case "email":
		return &n.Email
	case "parcel":
		return &n.Parcel
	case "priority":
		return (*string)(&n.Priority)
	case "metadata":
		return (*string)(&n.Metadata)
	case "traceparent":
		return &n.TraceParent
	}
	return nil
}

// printable makes a field name from the input short, and safe to store and print.
func printable(name string) string {
	if idPattern.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%.40q", name)
}
