package notice_test

import (
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/notice"
)

func TestParsePhoneReadsWhatPeopleType(t *testing.T) {
	t.Parallel()
	const us, gb, de = "+12025550142", "+447700900123", "+491713920042"
	for _, c := range []struct{ typed, country, want string }{
		{us, "", us},
		{us, "N/A", us},
		{gb, "Narnia", gb},
		{"07700 900123", "United Kingdom (UK)", gb},
		{"0171 3920042", "Deutschland", de},
		{" +1 (202) 555-0142\r\n", "", us},
		{"+1.202.555.0142", "", us},
		{"+1\u00a0202\u2011555–0142", "", us},
		{"\u202a+1 202-555-0142\u202c", "", us},
		{"＋１ ２０２ ５５５ ０１４２", "", us},
		{"+١ ٢٠٢ ٥٥٥ ٠١٤٢", "", us},
		{"tel:+1-202-555-0142", "", us},
		{"\u200eTel: +1 202 555 0142", "", us},
		{"(202) 555-0142", "US", us},
		{"1-202-555-0142", " us ", us},
		{"07700 900123", "GB", gb},
		{"07700 900123", "uk", gb},
		{"447700900123", "GB", gb},
		{"(+44) 7700 900123", "", gb},
		{"+44 (0)7700 900123", "", gb},
		{"+44 07700 900123", "", gb},
		{"0044 7700 900123", "", gb},
		{"0044 (0)7700 900123", "DE", gb},
		{"+49 (0)171 3920012", "", "+491713920012"},
		{"0171/3920012", "DE", "+491713920012"},
		{"011 15-2345-6789", "AR", "+5491123456789"},
		{"+54 9 11 2345-6789", "", "+5491123456789"},
		{"06 12 34 56 78", "FR", "+33612345678"},
		{"+39 02 1234 5678", "", "+390212345678"},   // Italy keeps its zero.
		{"+52 1 55 5555 0142", "", "+525555550142"}, // Mexico dropped the 1 in 2019, and contacts keep it.

		{"+1 202 555 0142\ufe0f", "", us},
		{"\u3164+1 202\u034f 555\u2060 0142", "", us},

		// A spreadsheet drops the + or the zero, and adds a decimal.
		{"491713920042", "DE", de},
		{"49 171 3920042", "DE", de},
		{"4930123456", "DE", "+4930123456"},
		{"1713920042.0", "DE", de},
		{"491713920042,00", "DE", de},
		{"+491713920042.0", "", de},
		{"2025550142.0", "US", us},
		{"436641234567", "AT", "+436641234567"},
		{"3931234567", "IT", "+393931234567"}, // This mobile starts with its own country's code.

		// Groups that are no extension.
		{"0171/3920042", "DE", de},
		{"0049 171 / 392 00 42", "DE", de},
		{"0176 123 456 78", "DE", "+4917612345678"},
		{"+43 664 123-45-67", "", "+436641234567"},
		{"0812-3456-7890", "ID", "+6281234567890"},
		{"06/20/123-4567", "HU", "+36201234567"},

		// Regions that share a national plan.
		{"06 39 98 12 34", "FR", "+262639981234"},
		{"0692 12 34 56", "FR", "+262692123456"},
		{"0696 20 12 34", "GP", "+596696201234"},
		{"06 12 34 56 78", "RE", "+33612345678"},
		{"312 345 6789", "SM", "+393123456789"},
		{"078 123 45 67", "LI", "+41781234567"},
		{"+33 6 39 98 12 34", "FR", "+33639981234"},

		// A foreign number keeps its own country code, whatever the order's country.
		{"+44 7700 900123", "US", gb},
		{"0044 7700 900123", "US", gb},
		{"011 44 7700 900123", "US", gb},
		{"001 202 555 0142", "GB", us},
		{"0011 1 202 555 0142", "AU", us},
	} {
		got, err := notice.ParsePhone(c.typed, c.country)
		assert.NoError(t, err, c.typed)
		assert.Equal(t, c.want, got, c.typed)
	}
}

func TestParsePhoneNamesTheCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ typed, country, want string }{
		{"", "", "to: is required"},
		{" - ", "US", "to: is required"},
		{"202 555 0142", "", `give its "country"`},
		{"12025550142", "", `give its "country"`},
		{"555 0142", "US", "too few or too many"},
		{"+1 202 555 01422", "", "too few or too many"},
		{"447700900123", "US", "a foreign number starts with +"},
		{"07700 900123", "US", "a foreign number starts with +"},
		{"+49 00 171 3920012", "", "extra digits before its area code"},
		{"+999 555 0142", "", "known country code"},
		{"+1 202 555 0142 x12", "", "no letters or extension"},
		{"+12025550142, +12025550143", "", "one phone number"},
		{"1.20256E+10", "US", "scientific notation"},
		{"4,91714e11", "DE", "scientific notation"},
		{"0171 3920042/43", "DE", "extension or a second number"},
		{"0171 3920042/3", "DE", "extension or a second number"},
		{"0171-3920042-1", "DE", "extension or a second number"},
		{"0171 392 00 42 (2)", "DE", "extension or a second number"},
		{"01713920042.0", "DE", "extension or a second number"},
		{"+49 171 3920042 43", "", "extension or a second number"},
		{"030 123456/78", "DE", "extension or a second number"},
		{"0171 3920042 0172 1234567", "DE", "extension or a second number"},
		{"0171 3920042²", "DE", "one phone number"},
		{"447400123456", "DE", "lost the +"},
		{"442079460958", "DE", "lost the +"},
		{"491713920042", "AT", "lost the +"},
		{"4921123456", "DE", "lost the +"},
		{"+1202555\x000142", "", "one phone number"},
		{strings.Repeat("1", 200), "US", "too long"},
		{"2025550142", "Narnia", "country: must be an ISO 3166 code"},
	} {
		_, err := notice.ParsePhone(c.typed, c.country)
		require.ErrorContains(t, err, c.want, c.typed)
		require.ErrorAs(t, err, new(*notice.FieldError))
	}
}

func TestParsePhoneReadsEveryCountrysMobileNumbers(t *testing.T) {
	t.Parallel()
	for region := range phonenumbers.GetSupportedRegions() {
		number := phonenumbers.GetExampleNumberForType(region, phonenumbers.MOBILE)
		if number == nil || region == "AR" { // The library misprints Argentina's national form.
			continue
		}
		want := phonenumbers.Format(number, phonenumbers.E164)
		for typed, country := range map[string]string{
			phonenumbers.Format(number, phonenumbers.NATIONAL):      region,
			phonenumbers.Format(number, phonenumbers.INTERNATIONAL): "US",
			"00" + want[1:]: "",
		} {
			got, err := notice.ParsePhone(typed, country)
			assert.NoError(t, err, "%s in %s", typed, region)
			assert.Equal(t, want, got, "%s in %s", typed, region)
		}
	}
}

// A stored number is read again by searches and resends, and must name the same phone.
func FuzzParsePhone(f *testing.F) {
	f.Add("+44 (0)7700 900123", "")
	f.Add("+49 000 171 39200", "")
	f.Add("000171392001", "DE")
	f.Add("011 15-2345-6789", "AR")
	f.Add("8 8 800 555 0142", "BY")
	f.Fuzz(func(t *testing.T, typed, country string) {
		stored, err := notice.ParsePhone(typed, country)
		if err != nil {
			require.ErrorAs(t, err, new(*notice.FieldError))
			return
		}
		again, err := notice.ParsePhone(stored, "")
		require.NoError(t, err)
		require.Equal(t, stored, again)
	})
}
