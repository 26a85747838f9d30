package phone

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// What a program prints once it has taken a phone number for a quantity.
	scientific   = regexp.MustCompile(`^\+?[0-9]+([.,][0-9]+)?e[+-]?[0-9]+$`)
	decimalZeros = regexp.MustCompile(`^(\+?[1-9][0-9]{6,})[.,]00?$`)

	digitGroup = regexp.MustCompile(`[0-9]+`)
)

// plain drops the invisible characters that come along when a number is pasted,
// and turns any script's digits into ASCII.
func plain(typed string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return unicode.ToLower(r)
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		case unicode.IsDigit(r):
			// Unicode keeps each script's digits in unbroken runs that start at zero.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return r
	}, norm.NFKC.String(typed)))
}

// dialable drops the spaces, dashes and brackets with which people group digits.
func dialable(text string) string {
	return strings.TrimPrefix(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) || strings.ContainsRune("()[]./−", r) {
			return -1
		}
		return r
	}, text), "tel:")
}

const (
	// longestSuffix is the most digits in an extension, or in the other ending of 3920042/43.
	longestSuffix = 3
	// unbrokenGroup is the length from which a group is a subscriber's number, and not a part of one.
	unbrokenGroup = 6
)

// hasTrailingDigits reports whether the text goes on after a whole number. Where numbers vary in
// length, the digits run together can be someone else's, so the spelling has to decide.
// The argument together is the number that all the digits give, or empty.
// An area code alone is no whole number, so 0171/3920042 passes as one number.
func hasTrailingDigits(text, region, together string) bool {
	groups := digitGroup.FindAllStringIndex(text, -1)
	if len(groups) < 2 {
		return false
	}
	validTogether := isValid(together)
	for i, group := range groups[:len(groups)-1] {
		head, tail := dialable(text[:group[1]]), dialable(text[group[1]:])
		separator := strings.TrimSpace(text[group[1]:groups[i+1][0]])
		slash, suffix := strings.Contains(separator, "/"), len(tail) <= longestSuffix
		setApart := slash || len(tail) == 1 && separator != "" ||
			suffix && (group[1]-group[0] >= unbrokenGroup || strings.ContainsAny(separator, "(["))
		if validTogether && !setApart {
			continue
		}
		if whole, _ := interpret(head, region); isMobile(whole) || slash && suffix && isValid(whole) {
			return true
		}
	}
	return false
}
