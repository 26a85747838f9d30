package segments

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func digits(n int) string { return strings.Repeat("1", n) }

func requireSize(t *testing.T, text string, encoding Encoding, segments int) {
	t.Helper()
	require.Equal(t, encoding, Measure(text).Encoding, text)
	require.Equal(t, segments, Count(text), text)
}

// The limits of one segment and of two are those in the tests of Twilio's message-segment-calculator.
func TestCount(t *testing.T) {
	for text, want := range map[string]int{
		digits(160): 1, digits(161): 2, digits(306): 2, digits(307): 3,
		digits(152) + "€" + digits(152): 3,
	} {
		requireSize(t, text, GSM7, want)
	}
	const flag, rainbow = "\U0001F1EE\U0001F1F9", "\U0001F3F3\uFE0F\u200D\U0001F308"
	for text, want := range map[string]int{
		"😜" + digits(68): 1, "😜" + digits(69): 2, "😜" + digits(133): 3,
		flag + digits(66): 1, flag + digits(67): 2, rainbow + digits(64): 1, rainbow + digits(65): 2,
		"😀" + strings.Repeat("]", 68): 1, "😀" + strings.Repeat("]", 69): 2, "😀" + strings.Repeat("€", 68): 1,
		digits(66) + "😀" + digits(66): 3,
	} {
		requireSize(t, text, UCS2, want)
	}
}

func TestTheAlphabet(t *testing.T) {
	for _, r := range "\n\r @$_!aZ¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ" {
		requireSize(t, string(r)+digits(159), GSM7, 1)
	}
	for _, r := range "^{}\\[]~|€\f" {
		requireSize(t, string(r)+digits(158), GSM7, 1)
		requireSize(t, string(r)+digits(159), GSM7, 2)
	}
	for _, r := range "çÁÚúíÍóÓáê`\t\u00a0’–\u0301" {
		requireSize(t, strings.Repeat(string(r), 70), UCS2, 1)
		requireSize(t, strings.Repeat(string(r), 71), UCS2, 2)
	}
}

func TestDearer(t *testing.T) {
	characters, without := Dearer("It’s €5 – it’s" + digits(100))
	require.Equal(t, "’–", string(characters))
	require.Equal(t, Size{Encoding: GSM7, Units: 115, Room: 45, Segments: 1}, without)

	characters, without = Dearer("[€]" + digits(157))
	require.Equal(t, "[€]", string(characters))
	require.Equal(t, 1, without.Segments)

	characters, without = Dearer("é" + digits(160))
	require.Empty(t, characters)
	require.Equal(t, Size{Encoding: GSM7, Units: 161, Room: 145, Segments: 2}, without)
}
