package segments_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/segments"
)

func TestCount(t *testing.T) {
	digits := func(n int) string { return strings.Repeat("1", n) }
	for text, want := range map[string]int{
		digits(160): 1, digits(161): 2, digits(307): 3,
		"€" + digits(158): 1, "€" + digits(159): 2, digits(152) + "€" + digits(152): 3,
		strings.Repeat("é", 160): 1, strings.Repeat("ç", 70): 1, strings.Repeat("ç", 71): 2, "`" + digits(70): 2,
		"😜" + digits(68): 1, "😜" + digits(69): 2, "😜" + digits(133): 3, digits(66) + "😀" + digits(66): 3,
		"😀" + strings.Repeat("]", 68): 1, "😀" + strings.Repeat("]", 69): 2,
	} {
		require.Equal(t, want, segments.Count(text), text)
	}
}
