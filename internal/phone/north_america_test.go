package phone

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/require"
)

func TestTheShortCutsForNorthAmericaAgreeWithTheLibrary(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for area := 200; area <= 999; area++ {
		number := fmt.Sprintf("+1%d%07d", area, random.IntN(1e7))
		want, err := phonenumbers.Parse(number, "")
		require.NoError(t, err)
		got, err := parse(number, "")
		require.NoError(t, err)
		require.Equal(t, want.String(), got.String())
		require.Equal(t, phonenumbers.IS_POSSIBLE, phonenumbers.IsPossibleNumberWithReason(want))
		require.Equal(t, searchForms(number), Forms(number))
	}
}
