package policy

import (
	"strconv"

	"github.com/nyaruka/phonenumbers"
)

// Country returns the ISO 3166 code of an E.164 number's country, or nothing if it belongs to none.
func Country(e164 string) string { return countryOf(e164) }

// CallingCode returns what that country's numbers start with, such as "+44".
func CallingCode(country string) string {
	return "+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(country))
}
