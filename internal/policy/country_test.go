package policy_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/policy"
)

func TestCountryAgreesWithTheLibraryOnEveryRegion(t *testing.T) {
	t.Parallel()
	for region := range phonenumbers.GetSupportedRegions() {
		for _, kind := range []phonenumbers.PhoneNumberType{phonenumbers.MOBILE, phonenumbers.FIXED_LINE} {
			if example := phonenumbers.GetExampleNumberForType(region, kind); example != nil {
				e164 := phonenumbers.Format(example, phonenumbers.E164)
				require.Equal(t, phonenumbers.GetRegionCodeForNumber(example), policy.Country(e164), e164)
			}
		}
	}
	for _, nowhere := range []string{"", "+", "+1", "+80012345678", "+99912345678", "+1202555x142"} {
		require.Empty(t, policy.Country(nowhere), nowhere)
	}
}

func TestCountryAgreesWithTheLibraryThroughoutNorthAmerica(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for block := 2000; block <= 9999; block++ {
		for range 2 {
			national := uint64(block)*1e6 + random.Uint64N(1e6)
			want := phonenumbers.GetRegionCodeForNumber(&phonenumbers.PhoneNumber{CountryCode: new(int32(1)), NationalNumber: &national})
			require.Equal(t, cmp.Or(want, "US"), policy.Country(fmt.Sprint("+1", national)), national)
		}
	}
}
