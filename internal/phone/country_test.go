package phone_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/phone"
)

func TestACountryByCodeOrEnglishName(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"": "", " us ": "US", "USA": "US", "U.S.A.": "US", "United States": "US", "united states of america": "US", "uk": "GB", "GBR": "GB", "Scotland": "GB",
		"DEU": "DE", "The Netherlands": "NL", "Cote d'Ivoire": "CI", "Trinidad and Tobago": "TT", "Saint Lucia": "LC", "Turkey": "TR", "Turkiye": "TR",
		"Korea, Republic of": "KR", "Hong Kong": "HK", "NA": "NA", "Niger": "NE", "Nigeria": "NG", "AUT": "AT", "AUS": "AU",
	} {
		region, known := phone.Region(typed)
		require.True(t, known, typed)
		require.Equal(t, want, region, typed)
	}
	for _, typed := range []string{"N/A", "-", "ZZ", "ZZZ", "1", "840", "Korea", "Congo", "Narnia", "the"} {
		_, known := phone.Region(typed)
		require.False(t, known, typed)
	}
}
