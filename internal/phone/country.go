package phone

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
	"golang.org/x/text/unicode/norm"
)

// Region returns the two-letter ISO 3166 code of a country that was typed as two letters, as three, or by its English name.
// An empty country gives the empty region, and counts as known.
func Region(country string) (region string, known bool) {
	if region = strings.ToUpper(strings.TrimSpace(country)); region == "" || phonenumbers.GetCountryCodeForRegion(region) != 0 {
		return region, true
	}
	if len(country) <= MaxBytes {
		if named, known := regionsByName()[nameKey(codeBesideName.ReplaceAllString(country, ""))]; known {
			return named, true
		}
	}
	return region, false
}

// codeBesideName is the code in "United States (US)" or "MX - Mexico".
var codeBesideName = regexp.MustCompile(`\([A-Z]{2,3}\)\s*$|^\s*[A-Z]{2} - `)

// RegionOfCallingCode returns the main country of a code such as +44, 0044 or 44, or nothing.
func RegionOfCallingCode(typed string) string {
	code, _ := strconv.Atoi(typed) // No country has the code zero.
	if region := phonenumbers.GetRegionCodeForCountryCode(code); phonenumbers.GetCountryCodeForRegion(region) != 0 {
		return region
	}
	return ""
}

// otherNames are those of ISO 3166, of carriers and of common use, where Unicode's list has another.
var otherNames = map[string][]string{
	"AT": {"Österreich"}, "BE": {"België", "Belgique"}, "BR": {"Brasil"}, "CH": {"Schweiz", "Suisse", "Svizzera"}, "DE": {"Deutschland"}, "ES": {"España"}, "IT": {"Italia"},
	"AE": {"UAE"}, "BN": {"Brunei Darussalam"}, "BO": {"Bolivia, Plurinational State of"},
	"CD": {"Democratic Republic of the Congo", "Congo, Democratic Republic of the", "DR Congo"}, "CG": {"Republic of the Congo"},
	"CI": {"Ivory Coast"}, "CN": {"People's Republic of China"}, "CV": {"Cabo Verde"}, "CZ": {"Czech Republic"},
	"GB": {"UK", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland", "United Kingdom of Great Britain and Northern Ireland"},
	"HK": {"Hong Kong", "Hong Kong SAR"}, "IE": {"Republic of Ireland"}, "IR": {"Iran, Islamic Republic of"},
	"KR": {"Republic of Korea", "Korea, Republic of", "Korea, South"}, "LA": {"Lao People's Democratic Republic"},
	"MD": {"Moldova, Republic of", "Republic of Moldova"}, "MK": {"North Macedonia"}, "MM": {"Myanmar", "Burma"}, "MO": {"Macao", "Macau", "Macao SAR"},
	"NL": {"Holland", "Nederland"}, "PS": {"Palestine", "Palestine, State of"}, "RU": {"Russian Federation"}, "SK": {"Slovak Republic"}, "SY": {"Syrian Arab Republic"},
	"SZ": {"Eswatini"}, "TL": {"East Timor"}, "TR": {"Türkiye"}, "TW": {"Taiwan, Province of China"}, "TZ": {"Tanzania, United Republic of"},
	"US": {"U.S.", "United States of America"}, "VA": {"Holy See"}, "VE": {"Venezuela, Bolivarian Republic of"},
}

var regionsByName = sync.OnceValue(func() map[string]string {
	regions, english := map[string]string{}, display.English.Regions()
	for code := range phonenumbers.GetSupportedRegions() {
		names := otherNames[code]
		if region, err := language.ParseRegion(code); err == nil {
			names = append([]string{region.ISO3(), english.Name(region)}, names...)
		}
		for _, name := range names {
			regions[nameKey(name)] = code
		}
	}
	// The library gives "" for a region that has no name, and ZZZ for one that has no three-letter code.
	delete(regions, "")
	delete(regions, "zzz")
	return regions
})

// nameKey leaves out what spellings of one name differ in: case, accents, punctuation and small words.
func nameKey(name string) string {
	var key strings.Builder
	for word := range strings.FieldsSeq(strings.ToLower(norm.NFD.String(strings.ReplaceAll(name, "&", " and ")))) {
		switch word = strings.Map(letterOrDigit, word); word {
		case "the":
		case "saint":
			key.WriteString("st")
		default:
			key.WriteString(word)
		}
	}
	return key.String()
}

func letterOrDigit(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}
