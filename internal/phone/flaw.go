package phone

import (
	"errors"
	"regexp"
	"strings"
)

var errAreaCode = errors.New("cannot exist: after +1 come ten digits, and an area code never starts with 0 or 1")

// CanExist refuses a number in E.164 that its plan has no room for. It checks no ranges, because those change.
// Read leaves this out, so that what is stored under such a number can still be named.
func CanExist(number string) error {
	if strings.HasPrefix(number, "+10") || strings.HasPrefix(number, "+11") {
		return errAreaCode
	}
	return nil
}

// Flaw is the kind of fault that keeps a typed number from being texted.
type Flaw int

const (
	// Garbled is anything but one whole number: a placeholder, say, or a number with an extension.
	Garbled Flaw = iota + 1
	Impossible
	// Ambiguous digits are a number in two countries.
	Ambiguous
	// NoCountry may be a good number, once its country is given.
	NoCountry
)

// nationalDigits has the length of a number that is dialled somewhere.
var nationalDigits = regexp.MustCompile(`^[0-9]{6,17}$`)

// FlawOf says why a typed number was refused, by Read or by CanExist.
func FlawOf(typed, region string) Flaw {
	_, err := Read(typed, region)
	digits := dialable(plain(typed))
	switch {
	case strings.Trim(digits, "+0") == "":
		return Garbled
	case errors.Is(err, errAmbiguous):
		return Ambiguous
	case errors.Is(err, errNational) && nationalDigits.MatchString(digits):
		return NoCountry
	case err == nil, errors.Is(err, errLength), errors.Is(err, errCountryCode):
		return Impossible
	}
	return Garbled
}
