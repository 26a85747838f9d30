// Package segments counts the parts in which a text travels, which is what gateways limit and charge for.
package segments

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// The GSM 03.38 alphabet, but for its printable ASCII. An escaped character takes two units.
const (
	gsmPlain   = "\n\r¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ"
	gsmEscaped = "^{}\\[]~|€\f"
)

// Encoding is the alphabet in which a text travels.
type Encoding string

const (
	GSM7 Encoding = "GSM-7"
	UCS2 Encoding = "UCS-2"
)

// Size is how a text travels. It is an estimate: a gateway may swap look-alike characters to save segments.
type Size struct {
	Encoding Encoding
	// Units is the text's length in its encoding, and Room how many more fit without another segment.
	Units, Room int
	Segments    int
}

// Count returns how many segments the text takes.
func Count(text string) int { return Measure(text).Segments }

// Measure returns the size of a text.
func Measure(text string) Size {
	if strings.ContainsFunc(text, outsideGSM) {
		return fill(text, UCS2, utf16.RuneLen, 70, 67)
	}
	return fill(text, GSM7, gsmUnits, 160, 153)
}

// Dearer lists, each once, the characters that turn the text into UCS-2 or, in GSM-7, take two units.
// The result without is the text's size if a plain letter stood in the place of each.
func Dearer(text string) (characters []rune, without Size) {
	dear := func(r rune) bool { return gsmUnits(r) == 2 }
	if strings.ContainsFunc(text, outsideGSM) {
		dear = outsideGSM
	}
	cheaper := strings.Map(func(r rune) rune {
		if !dear(r) {
			return r
		}
		if !slices.Contains(characters, r) {
			characters = append(characters, r)
		}
		return 'x'
	}, text)
	return characters, Measure(cheaper)
}

func outsideGSM(r rune) bool { return gsmUnits(r) == 0 }

// gsmUnits is zero for a character that turns the whole text into UCS-2.
func gsmUnits(r rune) int {
	switch {
	case strings.ContainsRune(gsmEscaped, r):
		return 2
	case r >= ' ' && r <= '~' && r != '`', strings.ContainsRune(gsmPlain, r):
		return 1
	}
	return 0
}

// fill packs the parts one by one, because a character of two units is never split.
func fill(text string, encoding Encoding, units func(rune) int, alone, perPart int) Size {
	total, parts, room := 0, 0, 0
	for _, r := range text {
		size := units(r)
		if total += size; size > room {
			parts, room = parts+1, perPart
		}
		room -= size
	}
	if total <= alone {
		parts, room = 1, alone-total
	}
	return Size{Encoding: encoding, Units: total, Room: room, Segments: parts}
}
