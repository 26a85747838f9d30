package policy_test

import (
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
