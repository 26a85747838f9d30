package noticefile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/table"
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
	entries := entriesOf(t, "Parcel,to,brand,text,Carrier\n1Z1,202 555 0142,,,\n1Z2,+12025550143,other,,DHL\n1Z3,+12025550144,,Hello,#N/A\n", Options{
		Defaults: notice.Notice{Country: "US", Brand: "acme", Template: "shipped", Data: `{"carrier": "UPS"}`},
		Headings: map[string]string{"id": "PARCEL"},
	})
	for i, want := range []notice.Notice{
		{ID: "1Z1", Parcel: "1Z1", To: "+12025550142", Brand: "acme", Template: "shipped", Data: `{"carrier":"UPS","parcel":"1Z1"}`},
		{ID: "1Z2", Parcel: "1Z2", To: "+12025550143", Brand: "other", Template: "shipped", Data: `{"carrier":"DHL","parcel":"1Z2"}`},
		{ID: "1Z3", Parcel: "1Z3", To: "+12025550144", Brand: "acme", Text: "Hello"},
	} {
		require.Equal(t, want, entries[i].Notice)
	}
	require.Regexp(t, "does not use them: carrier$", entries[2].Notes[0])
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
	for cell, refused := range map[string]bool{"MX - Mexico": true, "Méjico": true, "52": true, "+1": false, "n/a": false, "USA": false, "001": false, "United States (US)": false} {
		entries := entriesOf(t, "id,to,Dial Code\na,551 234 5672,"+cell+"\nb,+12025550142,"+cell+"\n", options)
		require.Equal(t, refused, entries[0].Refusal != nil, cell)
		require.Nil(t, entries[1].Refusal, cell)
	}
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

func TestDecimalsAndPlaceholdersAreMended(t *testing.T) {
	t.Parallel()
	entries := entriesOf(t, "id,to,email,order,carrier,tracking,size,brand\n"+
		"7.0,+12025550142,NULL,77.0,\\N,123456789012.0,9.0,-\nNULL,+12025550142\nc,n/a,c@example.com,n/a\n", Options{Defaults: notice.Notice{Template: "shipped"}})
	require.Equal(t, notice.Notice{
		ID: "7.0", To: "+12025550142", Order: "77", Template: "shipped", Data: `{"carrier":"","order":"77","size":"9.0","tracking":"123456789012"}`,
	}, entries[0].Notice)
	require.Equal(t, "id", entries[1].Refusal.Field)
	require.True(t, entries[2].LeavesOut("to"))
	require.Empty(t, entries[2].Notice.Order)
}

func TestBadBytesRefuseARowOnlyInItsOwnFields(t *testing.T) {
	t.Parallel()
	entries := entriesOf(t, "id,to,text,name,Stra\xdfe\na,+12025550142,,Zo\xeb,1\nb,+12025550142,,Ren\xe9,2\nc,+12025550142,Gr\xfc\xdfe\nd,+12025550142,Hi,Zo\xeb\n",
		Options{Defaults: notice.Notice{Template: "shipped"}})
	require.Equal(t, notice.Data(`{"stra_e":"1"}`), entries[0].Notice.Data)
	require.Regexp(t, "name is not UTF-8, first on line 2.*--encoding", entries[0].Notes[0])
	require.Empty(t, entries[1].Notes)
	require.Regexp(t, "^text: .*--encoding", entries[2].Refusal.Error())
	require.Equal(t, "Hi", entries[3].Notice.Text)
}

func TestTypedDatesAreReadInTheRowsZone(t *testing.T) {
	t.Parallel()
	const file = "id,to,time_zone,occurred_at,send_after,expires_at\n" +
		"a,+12025550142,Europe/Berlin,01.07.2027 04:30,02-Jul-27,2027-07-02\nb,+12025550142,,2027-01-01 04:30:00\n" +
		"c,+12025550142,Asia/Tokyo,01/03/2026\nd,+12025550142,,NULL\ne,+12025550142,Mars,2027-01-01\n"
	options := Options{Defaults: notice.Notice{Template: "shipped"}}
	entries := entriesOf(t, file, options)
	first := entries[0].Notice
	require.Equal(t, []notice.Time{"2027-07-01T04:30:00+02:00", "2027-07-02T00:00:00+02:00", "2027-07-03T00:00:00+02:00"},
		[]notice.Time{first.OccurredAt, first.SendAfter, first.ExpiresAt})
	require.ErrorContains(t, entries[1].Refusal, "--time-zone")
	require.ErrorContains(t, entries[2].Refusal, "--date-order")
	require.Nil(t, entries[3].Refusal)
	require.Equal(t, "time_zone", entries[4].Refusal.Field)

	options.Defaults.TimeZone, options.File.DateOrder = "America/Chicago", table.DayFirst
	entries = entriesOf(t, file, options)
	require.Equal(t, notice.Time("2027-01-01T04:30:00-06:00"), entries[1].Notice.OccurredAt)
	require.Equal(t, notice.Time("2026-03-01T00:00:00+09:00"), entries[2].Notice.OccurredAt)
}

func TestAShipDateIsReadUnasked(t *testing.T) {
	t.Parallel()
	options := Options{Defaults: notice.Notice{Template: "shipped", TimeZone: "UTC"}}
	const rows = "\na,+12025550142,2026-10-01\nb,+12025550143,\n"
	for _, heading := range []string{"Ship Date", "ShipDate", "shipped_at", "Date Shipped", "Despatch date", "Fulfilled at"} {
		entries := entriesOf(t, "id,to,"+heading+rows, options)
		require.Equal(t, notice.Time("2026-10-01T00:00:00Z"), entries[0].Notice.OccurredAt, heading)
		require.ErrorContains(t, entries[1].Refusal, "may not have shipped", heading)
	}
	require.Empty(t, entriesOf(t, "id,to,Expected Ship Date"+rows, options)[0].Notice.OccurredAt)
	options.Headings = map[string]string{"occurred_at": NoColumn}
	for _, heading := range []string{"Ship Date", "Date"} {
		for _, entry := range entriesOf(t, "id,to,"+heading+rows, options) {
			require.Nil(t, entry.Refusal)
			require.Empty(t, entry.Notice.OccurredAt)
		}
	}
}

func TestAColumnThatMayBeTheShipDateIsAskedAbout(t *testing.T) {
	t.Parallel()
	for _, heading := range []string{
		"Order Ship Date", "Ship Date (PST)", "Ship Date (EST)", "Ship Date (MM/DD/YYYY)", "Date - Shipped Date", "Parcel ship date",
		"Shipment Created At", "Shipped", "Date Sent", "Ship Time",
	} {
		_, err := newRowReader([]string{"id", "to", "text", table.Name(heading)}, Options{})
		require.ErrorContains(t, err, "--column occurred_at=", heading)
	}
	for _, heading := range []string{
		"Est. Ship Date", "Ship By Date", "Shipping Method", "Shipping Time Zone", "Shipment Updates", "Membership Date", "Order Date",
		"earliest-ship-date", "Same Day Shipping", "Next Day Dispatch", "Shipped On Time", "Shipping Time", "Invoice Sent Date",
	} {
		_, err := newRowReader([]string{"id", "to", "text", table.Name(heading)}, Options{})
		require.NoError(t, err, heading)
	}
}

func TestAShipDateTakesItsZoneFromItsHeadingAndItsTimeFromItsNeighbour(t *testing.T) {
	t.Parallel()
	options := Options{Defaults: notice.Notice{Template: "shipped", TimeZone: "Australia/Sydney"}}
	for file, want := range map[string]notice.Time{
		"Ship Date (UTC)\na,+12025550142,2026-12-31 12:30":           "2026-12-31T12:30:00Z",
		"Ship Date,Ship Time\na,+12025550142,2026-12-31,11:30 PM":    "2026-12-31T23:30:00+11:00",
		"Ship Date,Ship Time\na,+12025550142,2026-12-31,09:00-11:00": "2026-12-31T00:00:00+11:00",
		"Shipped On Date\na,+12025550142,Dec-31-26":                  "2026-12-31T00:00:00+11:00",
	} {
		require.Equal(t, want, entriesOf(t, "id,to,"+file, options)[0].Notice.OccurredAt, file)
	}
}

func TestALinksLabelIsNotTextedAsItsAddress(t *testing.T) {
	t.Parallel()
	entries := entriesOf(t, "id,to,Tracking URL\na,+12025550142,Track\nb,+12025550142,t.example/1\n", Options{Defaults: notice.Notice{Template: "shipped"}})
	require.NotContains(t, entries[0].Notice.Data, "Track")
	require.Contains(t, entries[0].Notes[0], "tracking_url has a label in place of an address")
	require.JSONEq(t, `{"tracking_url": "t.example/1"}`, string(entries[1].Notice.Data))
}

func TestARowThatOnlyAddsAnItemIsPassedOver(t *testing.T) {
	t.Parallel()
	var further []int
	for _, entry := range entriesOf(t, "Name,id,to,email,SKU,Tracking Number\n"+
		"#1,a,+12025550142,a@example.com,socks,1Z1\n"+
		"#1,,,a@example.com,hat,\n"+
		"#1,a,+12025550142,a@example.com,belt,1Z1\n"+
		"#1,a,+12025550142,a@example.com,sofa,1Z2\n"+ // Another parcel, whose conflict must be named.
		"#1,a,+12025550143,a@example.com,lamp,1Z2\n"+
		"#2,,,,scarf,\n", Options{Defaults: notice.Notice{Template: "shipped"}}) {
		if entry.FurtherItem {
			further = append(further, entry.Line)
		}
	}
	require.Equal(t, []int{3, 4}, further)
}
