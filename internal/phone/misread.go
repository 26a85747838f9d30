package phone

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// The ledger keeps what the first release stored. That release dialled every digit that was typed,
// and its SQL function stored a number as it came. This file says where such notices are found.

// AsDialled is the first release's reading of a typed number, or nothing if it refused it.
func AsDialled(typed, region string) string {
	if len(typed) > MaxBytes {
		return ""
	}
	number, _ := dial(dialable(plain(typed)), region)
	return number
}

// Misreadings returns the numbers under which earlier releases stored a typed one, whatever Read makes of it today.
func Misreadings(typed, region string) (numbers []string) {
	if len(typed) > MaxBytes {
		return nil
	}
	// Releases after the first dropped a trailing .0 or .00, so both spellings are tried.
	for _, text := range slices.Compact([]string{plain(typed), decimalZeros.ReplaceAllString(plain(typed), "$1")}) {
		if number := AsDialled(text, region); number != "" {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// AsTyped is the number that the SQL function takes without judging it, or nothing.
func AsTyped(typed string) string {
	if digits := dialable(plain(typed)); e164Pattern.MatchString(digits) {
		return digits
	}
	return ""
}

// Forms returns a number in E.164, and the misread forms in which an earlier release may have stored it.
// No form is another mobile's number.
func Forms(number string) []string {
	// This is a shortcut: searchForms is slow, and for a North American number it finds only the form with the trunk prefix 1.
	if northAmerican.MatchString(number) {
		return []string{"+11" + number[len("+1"):], number}
	}
	return searchForms(number)
}

func searchForms(number string) []string {
	forms := []string{number}
	parsed, err := phonenumbers.Parse(number, "")
	if err != nil {
		return forms
	}
	code, national := strconv.Itoa(int(parsed.GetCountryCode())), phonenumbers.GetNationalSignificantNumber(parsed)
	region := phonenumbers.GetRegionCodeForCountryCode(int(parsed.GetCountryCode()))

	// With a trunk prefix left in.
	var spellings []string
	if rest, ok := strings.CutPrefix(number, "+549"); ok && len(rest) == 10 {
		// At home an Argentine mobile has 15 after its area code, of two to four digits.
		for area := 2; area <= 4; area++ {
			spellings = append(spellings, rest[:area]+"15"+rest[area:], "0"+rest[:area]+"15"+rest[area:])
		}
	}
	for _, trunk := range []string{"0", "1", "8", "06", "80"} {
		spellings = append(spellings, trunk+national)
	}
	for _, spelling := range spellings {
		if read, _ := dial("+"+code+spelling, ""); read == number {
			forms = append(forms, "+"+code+spelling)
		}
	}
	// Without its +, or under the country code of another region in its plan.
	misread := func(digits, region string) {
		if read, _ := interpret(digits, region); read == number {
			if stored, err := dial(digits, region); err == nil {
				forms = append(forms, stored)
			}
		}
	}
	misread(code+national, region)
	// Each reading is slow, and a search asks for a number's forms in every country.
	for neighbour, owner := range planOwner {
		if owner == region || owner == planOwner[region] {
			misread(national, neighbour)
			misread("0"+national, neighbour)
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// Extends reports whether stored is a mobile's number with digits after it, as a decimal's .0 or
// an extension left it. The result certain is false if the longer number is valid too.
func Extends(stored, number string) (extends, certain bool) {
	extends = len(stored) > len(number) && strings.HasPrefix(stored, number) && isMobile(number)
	return extends, extends && !isValid(stored)
}
