package simulator

import "strings"

// OtherForm returns a Mexican, Argentine or Brazilian number with the mobile digit that it
// lacks, or without the one that it has. Any other number comes back as it is.
func OtherForm(number string) string {
	for _, country := range []struct {
		prefix, digit string
		// The digit comes after this many characters, and before this many.
		before, after int
	}{{"+52", "1", 3, 10}, {"+54", "9", 3, 10}, {"+55", "9", 5, 8}} {
		if !strings.HasPrefix(number, country.prefix) || len(number) < country.before {
			continue
		}
		head, tail := number[:country.before], number[country.before:]
		if len(tail) == country.after {
			return head + country.digit + tail
		}
		if short, ok := strings.CutPrefix(tail, country.digit); ok && len(short) == country.after {
			return head + short
		}
	}
	return number
}

// handset is the same for both forms of a number, on either channel.
func handset(number string) string {
	number = strings.TrimPrefix(number, rcsPrefix)
	return min(number, OtherForm(number))
}
