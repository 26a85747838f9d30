package notice

import (
	"regexp"
	"strings"
	"unicode"
)

// The limits of RFC 5321.
const (
	maxEmailLength = 254
	maxLocalLength = 64
)

const (
	atom  = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
	label = `[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?`
)

// The pattern has no room for a name, a quote, a comment, a comma or a line break,
// so an address can never become a header or a second recipient.
var emailPattern = regexp.MustCompile(`^` + atom + `(?:\.` + atom + `)*@` + label + `(?:\.` + label + `)+$`)

// ParseEmail returns one plain address without the space around it. It keeps the case that was typed.
// Whether the mailbox exists is for the mail server to judge. The error is a *FieldError.
func ParseEmail(typed string) (string, error) {
	address := strings.TrimSpace(typed)
	switch {
	case len(address) > maxEmailLength || strings.IndexByte(address, '@') > maxLocalLength:
		return "", &FieldError{"email", "is too long: an address has at most 254 characters, and 64 before its @"}
	case strings.ContainsFunc(address, func(r rune) bool { return r > unicode.MaxASCII }):
		return "", &FieldError{"email", "must be in ASCII; write an international domain in its xn-- form"}
	// Some mail servers decode what follows =? into other characters.
	case !emailPattern.MatchString(address) || strings.Contains(address, "=?"):
		return "", &FieldError{"email", "must be one plain address, such as name@example.com, with no name beside it"}
	}
	// A trimmed value would keep its padding in memory.
	return strings.Clone(address), nil
}
