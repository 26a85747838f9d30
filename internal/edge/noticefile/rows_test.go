package noticefile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/notice"
)

func entriesOf(t *testing.T, file string, options Options) (all []Entry) {
	t.Helper()
	require.NoError(t, Batches(t.Context(), strings.NewReader(file), options, func(entries []Entry) error {
		all = append(all, entries...)
		return nil
	}))
	return all
}

func TestEveryFieldHasItsColumn(t *testing.T) {
	t.Parallel()
	const at = "2126-03-01T14:30:00+05:30"
	entries := entriesOf(t, "ID,To,Country,E-mail,Template,Data,Locale,Order,Brand,TimeZone,Occurred At,send-after,EXPIRES_AT,Size\n"+
		`a,020 7946 0000,GB,a@example.com,shipped,"{""n"": 9007199254740993}",fr,#7,Acme,Asia/Tokyo,`+at+","+at+",2127-01-01T00:00:00Z,", Options{})
	require.Nil(t, entries[0].Refusal)
	require.Equal(t, notice.Notice{
		ID: "a", To: "+442079460000", Email: "a@example.com", Template: "shipped", Data: `{"n":9007199254740993,"order":"#7","size":""}`,
		Locale: "fr", Order: "#7", Brand: "acme", TimeZone: "Asia/Tokyo", OccurredAt: at, SendAfter: at, ExpiresAt: "2127-01-01T00:00:00Z",
	}, entries[0].Notice)
}

func TestOptionsFillInWhatARowLeavesOut(t *testing.T) {
	t.Parallel()
	var unused []string
	entries := entriesOf(t, "Parcel,to,brand,text,Carrier\n1Z1,202 555 0142,,,\n1Z2,+12025550143,other,,DHL\n1Z3,+12025550144,,Hello,#N/A\n", Options{
		Defaults: notice.Notice{Country: "US", Brand: "acme", Template: "shipped", Data: `{"carrier": "UPS"}`},
		Headings: map[string]string{"id": "PARCEL"},
		Unused:   func(columns []string) { unused = append(unused, columns...) },
	})
	for i, want := range []notice.Notice{
		{ID: "1Z1", To: "+12025550142", Brand: "acme", Template: "shipped", Data: `{"carrier":"UPS","parcel":"1Z1"}`},
		{ID: "1Z2", To: "+12025550143", Brand: "other", Template: "shipped", Data: `{"carrier":"DHL","parcel":"1Z2"}`},
		{ID: "1Z3", To: "+12025550144", Brand: "acme", Text: "Hello"},
	} {
		require.Equal(t, want, entries[i].Notice)
	}
	require.Equal(t, []string{"carrier"}, unused)
}

func TestARoundedNumberIsRefusedByRow(t *testing.T) {
	t.Parallel()
	entries := entriesOf(t, "id,to,email,template,tracking\n"+
		"1.04E+11,+12025550142,,shipped,1\nb,1.20256E+10,,shipped,1\nc,+12025550142,,shipped,9.40011E+21\nd,,d@example.com,shipped,1\n", Options{})
	for i, column := range []string{"id", "to", "tracking"} {
		require.Equal(t, i+2, entries[i].Line)
		require.Equal(t, column, entries[i].Refusal.Field)
		require.Contains(t, entries[i].Refusal.Problem, "a spreadsheet rounded")
	}
	require.Nil(t, entries[3].Refusal)
}

func TestTheDefaultCountryDoesNotOverruleARowsOwn(t *testing.T) {
	t.Parallel()
	options := Options{Defaults: notice.Notice{Country: "US", Template: "shipped"}}
	const rows = "\na,55 1234 5678,MX\nb,202 555 0142,US\nc,+52 55 1234 5678,MX\nd,416 555 0142,CA\ne,202 555 0142,\n"
	for _, heading := range []string{"Country Code", "Shipping Country", "Ship To Country", "CountryCode"} {
		entries := entriesOf(t, "id,to,"+heading+rows, options)
		require.NotNil(t, entries[0].Refusal, heading)
		require.Contains(t, entries[0].Refusal.Problem, "--column country=")
		for _, entry := range entries[1:] {
			require.Nil(t, entry.Refusal, heading)
		}
	}
	require.NotNil(t, entriesOf(t, "id,to,email,Country Code\na,07400 123456,a@example.com,GB\n", options)[0].Refusal, "it lacks only its country")
	require.Nil(t, entriesOf(t, "id,to,Country of origin"+rows, options)[0].Refusal)
	options.Headings = map[string]string{"country": "Country Code"}
	require.Equal(t, "+525512345678", entriesOf(t, "id,to,Country Code"+rows, options)[0].Notice.To)
}

func TestDataThatNoTemplateCanUseIsRefused(t *testing.T) {
	t.Parallel()
	for cause, options := range map[string]Options{
		"send_aftr is not a field": {Headings: map[string]string{"send_aftr": "When"}},
		"--data":                   {Defaults: notice.Notice{Data: `{"a": 1}`}},
	} {
		file := strings.NewReader("id,to,text,When\na,+12025550142,Hello,2126-03-01T14:30:00Z\n")
		require.ErrorContains(t, Batches(t.Context(), file, options, func([]Entry) error { return nil }), cause)
	}
}
