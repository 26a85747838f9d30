package notice

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/unicode/norm"
)

const maxPhoneBytes = 128

var (
	phonePattern = regexp.MustCompile(`^\+?[0-9]+$`)
	e164Pattern  = regexp.MustCompile(`^\+[1-9][0-9]{6,14}$`)
	// Mexico dropped the 1 before mobile numbers in 2019, but address books keep it.
	oldMexicanMobile = regexp.MustCompile(`^\+521([0-9]{10})$`)
)

// ParsePhone reads a phone number as people type it and returns it in E.164.
// The country, an ISO 3166 code, is needed only for a national number. Whether
// the number exists is for the gateway to judge. The error is a *FieldError.
func ParsePhone(typed, country string) (string, error) {
	region, err := parseCountry(country)
	if err != nil {
		return "", err
	}
	if len(typed) > maxPhoneBytes {
		return "", &FieldError{"to", "is too long for a phone number"}
	}
	digits := strings.TrimPrefix(strings.ToLower(strings.Map(dialable, norm.NFKC.String(typed))), "tel:")
	if digits == "" {
		return "", &FieldError{"to", "is required"}
	}
	if !phonePattern.MatchString(digits) {
		return "", &FieldError{"to", "must be one phone number, with no letters or extension, such as +12025550142"}
	}
	// Some countries dial abroad with a longer prefix that starts with 00, so their own reading comes first.
	if rest, ok := strings.CutPrefix(digits, "00"); ok {
		if number, err := phonenumbers.Parse(digits, region); err != nil || !phonenumbers.IsValidNumber(number) {
			digits = "+" + rest
		}
	}
	if region == "" && digits[0] != '+' {
		return "", &FieldError{"to", `is a national number: give its "country", such as US, or start it with + and the country code`}
	}
	e164, err := toE164(oldMexicanMobile.ReplaceAllString(digits, "+52$1"), region)
	if err != nil || e164 == digits {
		return e164, err
	}
	// Each reading drops one trunk prefix. What is stored must not change when it is read again.
	if again, _ := toE164(e164, ""); again != e164 {
		return "", &FieldError{"to", "has extra digits before its area code; write it with + and the country code, such as +12025550142"}
	}
	return e164, nil
}

func toE164(digits, region string) (string, error) {
	number, err := phonenumbers.Parse(digits, region)
	if errors.Is(err, phonenumbers.ErrInvalidCountryCode) {
		return "", &FieldError{"to", "does not start with a known country code"}
	}
	if err == nil && phonenumbers.IsPossibleNumberWithReason(number) == phonenumbers.IS_POSSIBLE {
		if e164 := phonenumbers.Format(number, phonenumbers.E164); e164Pattern.MatchString(e164) {
			return e164, nil
		}
	}
	return "", &FieldError{"to", "has too few or too many digits for its country; a foreign number starts with + and its country code"}
}

// dialable drops the spaces, dashes, brackets and invisible direction marks that
// people and contacts apps put in a number, and turns any script's digits into ASCII.
func dialable(r rune) rune {
	switch {
	case unicode.IsSpace(r), unicode.In(r, unicode.Cf, unicode.Pd), strings.ContainsRune("()[]./−", r):
		return -1
	case r > unicode.MaxASCII && unicode.IsDigit(r):
		// Unicode keeps each script's digits in unbroken runs that start at zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}

func parseCountry(country string) (string, error) {
	region := strings.ToUpper(strings.TrimSpace(country))
	if region == "UK" {
		region = "GB"
	}
	if region != "" && phonenumbers.GetCountryCodeForRegion(region) == 0 {
		return "", &FieldError{"country", "must be a two-letter ISO 3166 code, such as US or GB"}
	}
	return region, nil
}
