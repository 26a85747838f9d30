package policy

import (
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
)

const maxCallingCodeDigits = 3

// Country returns the ISO 3166 code of an E.164 number's country, or nothing for satellite and other worldwide numbers.
// It looks past the calling code, which the US shares with Jamaica and twenty more.
func Country(e164 string) string {
	if len(e164) != len("+12025550142") || !strings.HasPrefix(e164, "+1") || strings.Trim(e164[1:], "0123456789") != "" {
		return countryOf(e164)
	}
	block := e164[:len("+12025")]
	northAmerica.Lock()
	defer northAmerica.Unlock()
	country, known := northAmerica.byBlock[block]
	if !known {
		country = countryOf(e164)
		northAmerica.byBlock[strings.Clone(block)] = country
	}
	return country
}

// northAmerica spares most texts the library's search through 25 countries. An area code and the digit after it decide.
var northAmerica = struct {
	sync.Mutex
	byBlock map[string]string
}{byBlock: map[string]string{}}

func countryOf(e164 string) string {
	number := splitE164(e164)
	if number == nil {
		return ""
	}
	region := phonenumbers.GetRegionCodeForNumber(number)
	if region == "" || region == phonenumbers.UNKNOWN_REGION {
		// A range newer than the library's data must not block a customer at home.
		region = phonenumbers.GetRegionCodeForCountryCode(int(number.GetCountryCode()))
	}
	if region == phonenumbers.REGION_CODE_FOR_NON_GEO_ENTITY {
		return ""
	}
	return region
}

// splitE164 returns nil if the number has no calling code. It runs for every text, and the library's
// Parse, which expects numbers as people type them, takes three times as long as the rest of Country.
func splitE164(e164 string) *phonenumbers.PhoneNumber {
	digits := strings.TrimPrefix(e164, "+")
	for length := 1; length <= maxCallingCodeDigits && length < len(digits); length++ {
		code, _ := strconv.ParseInt(digits[:length], 10, 32) // Zero is no country's code.
		if phonenumbers.GetRegionCodeForCountryCode(int(code)) == phonenumbers.UNKNOWN_REGION {
			continue
		}
		national, err := strconv.ParseUint(digits[length:], 10, 64)
		if err != nil {
			return nil
		}
		return &phonenumbers.PhoneNumber{CountryCode: new(int32(code)), NationalNumber: &national, ItalianLeadingZero: new(digits[length] == '0')}
	}
	return nil
}

// CallingCode returns what that country's numbers start with, such as "+44".
func CallingCode(country string) string {
	return "+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(country))
}
