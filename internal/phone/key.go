package phone

import (
	"regexp"
	"slices"
	"strings"
)

// rcsPrefix is how a gateway writes a number that it reached by RCS.
const rcsPrefix = "rcs:"

// mobileDigits lists the countries where a mobile number is written both with and without an extra digit.
// Each pattern's groups are what comes before that digit, and what comes after.
var mobileDigits = []struct {
	digit   string
	pattern *regexp.Regexp
}{
	{"1", regexp.MustCompile(`^(\+52)1?(\d{10})$`)},
	{"9", regexp.MustCompile(`^(\+54)9?(\d{10})$`)},
	// In Brazil the 9 is optional only before 6 to 9. Before 2 to 5, the number without it is someone else's landline.
	{"9", regexp.MustCompile(`^(\+55\d\d)9?([6-9]\d{7})$`)},
}

// Plain removes the prefix "rcs:" from a number that a gateway wrote.
func Plain(written string) string { return strings.TrimPrefix(written, rcsPrefix) }

// Key is the same for every spelling of one phone's E.164 number, and differs for any other phone.
func Key(number string) string { return withAndWithoutMobileDigit(number)[0] }

// withAndWithoutMobileDigit returns the shorter spelling first.
func withAndWithoutMobileDigit(number string) []string {
	number = Plain(number)
	if strings.HasPrefix(number, "+5") {
		for _, country := range mobileDigits {
			if parts := country.pattern.FindStringSubmatch(number); parts != nil {
				return []string{parts[1] + parts[2], parts[1] + country.digit + parts[2]}
			}
		}
	}
	return []string{number}
}

// Spellings returns every way in which a notice or a reply may hold the phones with those numbers.
func Spellings(numbers ...string) (all []string) {
	for _, number := range numbers {
		for _, spelling := range withAndWithoutMobileDigit(number) {
			all = append(append(all, Forms(spelling)...), rcsPrefix+spelling)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
