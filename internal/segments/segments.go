// Package segments counts the parts in which a text travels, which is what gateways limit and charge for.
package segments

import (
	"strings"
	"unicode/utf16"
)

// The GSM 03.38 alphabet, but for its printable ASCII. An escaped character takes two units.
const (
	gsmPlain   = "\n\r¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ"
	gsmEscaped = "^{}\\[]~|€\f"
)

// Count returns how many segments the text takes. It is an estimate: a gateway may swap look-alike characters to save some.
func Count(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return gsmUnits(r) == 0 }) {
		return fill(text, utf16.RuneLen, 70, 67)
	}
	return fill(text, gsmUnits, 160, 153)
}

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
func fill(text string, units func(rune) int, alone, perPart int) int {
	total, parts, room := 0, 0, 0
	for _, r := range text {
		size := units(r)
		if total += size; size > room {
			parts, room = parts+1, perPart
		}
		room -= size
	}
	if total <= alone {
		return 1
	}
	return parts
}
