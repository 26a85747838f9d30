// Package phone reads phone numbers as people and their programs write them. It gives the
// number that was meant, in E.164, or says why it cannot tell. It does no I/O.
package phone

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

// MaxBytes is the most that a typed number may take.
const MaxBytes = 128

// Each error completes a sentence about the number, and none quotes it.
var (
	errEmpty       = errors.New("is required")
	errTooLong     = errors.New("is too long for a phone number")
	errNotOne      = errors.New("must be one phone number, with no letters or extension, such as +12025550142")
	errScientific  = errors.New("is in a spreadsheet's scientific notation, which loses digits; export it as text, with no letters")
	errTrailing    = errors.New("has digits after a whole number, such as an extension or a second number; give one phone number alone")
	errNational    = errors.New(`is a national number: give its "country", such as US, or start it with + and the country code`)
	errAmbiguous   = errors.New("could be a national number, or one that has lost the + before its country code; write it with + and the country code")
	errExtraPrefix = errors.New("has extra digits before its area code; write it with + and the country code, such as +12025550142")
	errCountryCode = errors.New("does not start with a known country code")
	errLength      = errors.New("has too few or too many digits for its country; a foreign number starts with + and its country code")
)

var (
	digitsPattern = regexp.MustCompile(`^\+?[0-9]+$`)
	e164Pattern   = regexp.MustCompile(`^\+[1-9][0-9]{6,14}$`)
	// A whole North American number skips the library, which would return it unchanged and take ten times as long.
	northAmerican = regexp.MustCompile(`^\+1[2-9][0-9]{9}$`)
	// Mexico dropped the 1 before mobile numbers in 2019, but address books keep it.
	oldMexicanMobile = regexp.MustCompile(`^\+521([0-9]{10})$`)
)

// Read returns a typed number in E.164. The region is needed only for a national number.
func Read(typed, region string) (string, error) {
	if len(typed) > MaxBytes {
		return "", errTooLong
	}
	if northAmerican.MatchString(typed) {
		return typed, nil
	}
	text := plain(typed)
	switch {
	case strings.ContainsFunc(typed, func(r rune) bool { return unicode.Is(unicode.No, r) }):
		// A footnote's ² or ① would be read as one more digit.
		return "", errNotOne
	case scientific.MatchString(text):
		return "", errScientific
	}
	text = decimalZeros.ReplaceAllString(text, "$1")
	number, err := interpret(dialable(text), region)
	if !errors.Is(err, errNotOne) && hasTrailingDigits(text, region, number) {
		return "", errTrailing
	}
	if err != nil {
		return "", err
	}
	return withoutTrunkZero(number)
}

// withoutTrunkZero drops a 0 that the library has kept, as it does where the digit after it could name a carrier.
func withoutTrunkZero(number string) (string, error) {
	parsed, err := parse(number, "")
	if err != nil || !parsed.GetItalianLeadingZero() || parsed.GetNumberOfLeadingZeros() > 1 || phonenumbers.IsValidNumber(parsed) {
		return number, err
	}
	code := int(parsed.GetCountryCode())
	if phonenumbers.GetNddPrefixForRegion(phonenumbers.GetRegionCodeForCountryCode(code), true) != "0" {
		return number, nil
	}
	return dial("+"+strconv.Itoa(code)+strconv.FormatUint(parsed.GetNationalNumber(), 10), "")
}

// interpret chooses among the numbers that the digits can be. A text goes to a mobile, so
// a reading that is a mobile number outranks one that is not.
func interpret(digits, region string) (string, error) {
	national, err := dial(digits, region)
	if region == "" || !digitsPattern.MatchString(digits) || digits[0] == '+' || isMobile(national) {
		return national, err
	}
	if neighbour := inSharedPlan(digits, region, national); neighbour != "" {
		return neighbour, nil
	}
	if trunk := phonenumbers.GetNddPrefixForRegion(region, true); trunk != "" && strings.HasPrefix(digits, trunk) {
		return national, err
	}

	// Spreadsheets and forms drop a leading +.
	international, _ := dial("+"+digits, "")
	ownCode := strings.HasPrefix(digits, strconv.Itoa(phonenumbers.GetCountryCodeForRegion(region)))
	switch {
	case international == "", international == national:
		return national, err
	case ownCode && (isMobile(international) || isValid(international) && !isValid(national)):
		return international, nil
	case err != nil:
		return "", err
	// In North America ten digits are a whole national number, even in an area code that is too new to be known.
	case ownCode, isValid(international) && !phonenumbers.IsNANPACountry(region):
		return "", errAmbiguous
	}
	return national, nil
}

// dial reads the digits as a phone in that region would.
func dial(digits, region string) (string, error) {
	switch {
	case digits == "":
		return "", errEmpty
	case !digitsPattern.MatchString(digits):
		return "", errNotOne
	}
	// Some countries dial abroad with a longer prefix that starts with 00, so their own reading comes first.
	if rest, ok := strings.CutPrefix(digits, "00"); ok {
		if number, err := phonenumbers.Parse(digits, region); err != nil || !phonenumbers.IsValidNumber(number) {
			digits = "+" + rest
		}
	}
	if region == "" && digits[0] != '+' {
		return "", errNational
	}
	number, err := toE164(oldMexicanMobile.ReplaceAllString(digits, "+52$1"), region)
	if err != nil || number == digits {
		return number, err
	}
	// Each reading drops one trunk prefix. What is stored must not change when it is read again.
	if again, _ := toE164(number, ""); again != number {
		return "", errExtraPrefix
	}
	return number, nil
}

func parse(digits, region string) (*phonenumbers.PhoneNumber, error) {
	if !northAmerican.MatchString(digits) {
		return phonenumbers.Parse(digits, region)
	}
	national, err := strconv.ParseUint(digits[len("+1"):], 10, 64)
	return &phonenumbers.PhoneNumber{CountryCode: new(int32(1)), NationalNumber: &national}, err
}

func toE164(digits, region string) (string, error) {
	number, err := parse(digits, region)
	if errors.Is(err, phonenumbers.ErrInvalidCountryCode) {
		return "", errCountryCode
	}
	if err == nil && phonenumbers.IsPossibleNumberWithReason(number) == phonenumbers.IS_POSSIBLE {
		if e164 := phonenumbers.Format(number, phonenumbers.E164); e164Pattern.MatchString(e164) {
			return e164, nil
		}
	}
	return "", errLength
}

// InRegion reports whether a number in E.164 has that region's country code.
func InRegion(number, region string) bool {
	return strings.HasPrefix(number, "+"+strconv.Itoa(phonenumbers.GetCountryCodeForRegion(region)))
}

// typeOf is UNKNOWN for the empty number, and for one outside its country's known ranges.
func typeOf(number string) phonenumbers.PhoneNumberType {
	parsed, err := parse(number, "")
	if err != nil {
		return phonenumbers.UNKNOWN
	}
	return phonenumbers.GetNumberType(parsed)
}

func isValid(number string) bool { return typeOf(number) != phonenumbers.UNKNOWN }

func isMobile(number string) bool {
	kind := typeOf(number)
	return kind == phonenumbers.MOBILE || kind == phonenumbers.FIXED_LINE_OR_MOBILE
}
