package table

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sendonce/sendonce/internal/phone"
)

// Name returns a heading in lower case, with _ between its words: "Tracking Number" is tracking_number.
func Name(heading string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(heading)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	return strings.Join(words, "_")
}

var (
	countryName = regexp.MustCompile(`countr(y|ies)|(dial+(ing)?|calling)_?code`)
	// The goods and the shop have countries too.
	otherCountry = regexp.MustCompile(`origin|manufactur|(^|_)(from|sender|shipper|warehouse|store|shop)_`)
	phoneName    = regexp.MustCompile(`phone|mobile|(^|_)(tel|cell|sms|msisdn)($|_)`)
)

// NamesCountry reports whether a heading's Name is one under which exports give the customer's country.
func NamesCountry(name string) bool {
	return countryName.MatchString(name) && !otherCountry.MatchString(name)
}

// Country returns the country that a cell under such a heading gives. A column of codes may hold calling codes.
func Country(name, cell string) string {
	if strings.Contains(name, "code") {
		cell = cmp.Or(phone.RegionOfCallingCode(cell), cell)
	}
	return Value(cell)
}

// MentionsPhone reports whether a heading's Name speaks of a phone.
func MentionsPhone(name string) bool { return phoneName.MatchString(name) }

// placeholder matches what is written for "no value". It leaves out Null, which is a surname, and NA, which is Namibia.
var placeholder = regexp.MustCompile(`^(?:NULL|null|\(null\)|\\N|(?i:n/a)|NaN|NaT|\p{Pd}+|0000-00-00(?: 00:00:00)?)$`)

// Value returns a cell, or nothing if it is what a database or a person writes for no value.
func Value(cell string) string {
	if placeholder.MatchString(cell) {
		return ""
	}
	return cell
}

// Garbled reports whether a cell has bytes that are no letters in the file's encoding, or the mark that a program left for such.
func Garbled(cell string) bool { return strings.ContainsRune(cell, utf8.RuneError) }

// Exporters write ="0012" or '+12025550142 so that a spreadsheet keeps a number as text.
var guardedNumber = regexp.MustCompile(`^(?:="([^"]*)"|'(\+?\d[\d ().-]*))$`)

// cleaned returns what the cells say, without the empty ones at the end.
func cleaned(cells []string) []string {
	filled := 0
	for i, cell := range cells {
		// Exports of fixed width pad with NUL, and DOS ends a file with ^Z.
		cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\x1a' })
		if match := guardedNumber.FindStringSubmatch(cell); match != nil {
			cell = match[1] + match[2]
		}
		// A Mac may store ë as two characters, which would make a repeat differ.
		if cells[i] = norm.NFC.String(cell); cell != "" {
			filled = i + 1
		}
	}
	return cells[:filled]
}

var (
	// With neither a point nor a plus, as in 12E45, it is more likely a code.
	scientific = regexp.MustCompile(`^[+-]?\d(?:[.,]\d+[Ee][+-]?|[Ee]\+)\d{1,3}$`)
	// A spreadsheet keeps 15 digits, and writes zeros for the rest.
	zeroedTail   = regexp.MustCompile(`^[1-9]\d{9}(\d{5})0{5,}$`)
	formulaError = regexp.MustCompile(`^#(?:N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|ERROR!|#{3,})$`)
)

// Damage says what a spreadsheet has done to a cell, in words that follow the column's name. It is empty for a sound one.
func Damage(cell string) string {
	const mend = "; format the column as text, and fill it again from the source"
	switch tail := zeroedTail.FindStringSubmatch(cell); {
	case scientific.MatchString(cell):
		return "is " + cell + ", a number that a spreadsheet rounded into scientific notation, so its digits are lost" + mend
	case tail != nil && tail[1] != "00000":
		return "is a long number that a spreadsheet rounded to 15 digits, with zeros for the rest" + mend
	case formulaError.MatchString(cell):
		return "is " + cell + ", a spreadsheet's error in place of a value"
	}
	return ""
}
