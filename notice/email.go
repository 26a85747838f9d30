package notice

import (
	"regexp"
	"strings"
)

// The limits of RFC 5321.
const (
	maxEmailLength = 254
	maxLocalLength = 64
)

const (
	// letters matches the letters of most scripts. It leaves out their spaces, and characters that look like "@", "," or ";".
	letters = "A-Za-z0-9\u00c0-\u037d\u0386-\u061b\u061d-\u167f\u1780-\u17ff\u1e00-\u1fbc\u3041-\ud7a3"
	atom    = "[" + letters + "!#$%&'*+/=?^_`{|}~-]+"
	label   = "[" + letters + "](?:[" + letters + "-]*[" + letters + "])?"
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
	// Some mail servers decode what follows =? into other characters.
	case !emailPattern.MatchString(address) || strings.Contains(address, "=?"):
		return "", &FieldError{"email", "must be one plain address, such as name@example.com, with no name beside it"}
	}
	// Without the clone, the trimmed address would keep the whole input in memory.
	return strings.Clone(address), nil
}
