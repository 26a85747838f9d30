package phone

import (
	"regexp"
	"strings"
)

// planOwner names the country whose national numbers a region's people also write with no country code.
// Regions that share their country code too, as in North America, need no entry.
var planOwner = map[string]string{
	"FR": "FR", "BL": "FR", "GF": "FR", "GP": "FR", "MF": "FR", "MQ": "FR", "PM": "FR", "RE": "FR", "YT": "FR",
	"LI": "CH", "PS": "IL", "SM": "IT",
}

// frenchOverseas holds the blocks of the French plan that have a country code of their own.
// It goes by block and not by known range, because a range that is new still lies in its block.
var frenchOverseas = map[string]*regexp.Regexp{
	"+262": regexp.MustCompile(`^(26[2389]|639|69[23]|7092|7093[5-7])`),
	"+508": regexp.MustCompile(`^708[45]`),
	"+590": regexp.MustCompile(`^(590|5987|69[01]|7090)`),
	"+594": regexp.MustCompile(`^(594|5988|694|7093[0-3])`),
	"+596": regexp.MustCompile(`^(596|5989|69[67]|7091)`),
}

// inSharedPlan returns the number that national digits name in another region of the same plan,
// or nothing. The argument own is the number that the digits give in the region itself.
func inSharedPlan(digits, region, own string) string {
	owner, shared := planOwner[region]
	if !shared {
		return ""
	}
	inOwner, _ := dial(digits, owner)
	if national, french := strings.CutPrefix(inOwner, "+33"); french && owner == "FR" && !strings.HasPrefix(digits, "00") {
		for code, block := range frenchOverseas {
			if block.MatchString(national) {
				return code + national
			}
		}
	}
	if !isValid(own) && isValid(inOwner) {
		return inOwner
	}
	return ""
}
