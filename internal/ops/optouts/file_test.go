package optouts

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/table"
)

func TestOptOutDates(t *testing.T) {
	t.Parallel()
	day := time.Date(2024, time.March, 14, 0, 0, 0, 0, time.UTC)
	for _, typed := range []string{
		"2024-03-14", "2024/03/14", "14.03.2024", "14/03/2024", "3/14/2024 2:30 PM", "14 Mar 2024", "March 14, 2024", "2024-03-14T14:30:00",
	} {
		since, slack, readable := readDate(typed, "")
		require.True(t, readable, typed)
		require.Equal(t, day, since, typed)
		require.Equal(t, daySlack, slack, typed)
	}
	since, slack, _ := readDate("2024-03-14 02:00:00+02:00", "")
	require.True(t, since.Equal(day))
	require.Zero(t, slack)
	for _, typed := range []string{"01/03/2024", "45365", "3d", "soon"} {
		since, _, readable := readDate(typed, "")
		require.False(t, readable, typed)
		require.Zero(t, since, typed)
	}
}

// numbersIn returns each row's numbers, and then its problem if it has one.
func numbersIn(t *testing.T, text string) (found []string) {
	t.Helper()
	input, err := table.Open(strings.NewReader(text), table.Options{})
	require.NoError(t, err)
	list, err := open(input, Scope{Country: "US"})
	for err == nil {
		var row table.Row
		if row, err = list.Next(); err == nil {
			numbers, _, problem := list.read(row)
			if found = append(found, numbers...); problem != nil {
				found = append(found, problem.Error())
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		found = append(found, err.Error())
	}
	return found
}

func TestNoHeadingMakesTheCountryBeIgnored(t *testing.T) {
	t.Parallel()
	for _, header := range []string{"Phone Numbers,Country", "Nummer,Country", "Primary Mobile,Customer Country/Region", "Unsubscribed phone numbers\nNumbers,Countries"} {
		require.Equal(t, []string{"+525512345678", "+447400123456", "+12025550142"},
			numbersIn(t, header+"\n55 1234 5678,MEX\n07400 123456,United Kingdom\n202 555 0142,NULL\n"), header)
	}
	require.Contains(t, numbersIn(t, "Kunde,Nummer,Country\nA,55 1234 5678,MX\n")[0], "name the column of numbers phone")
	second := numbersIn(t, "Phone,Billing Country,Shipping Country\n55 1234 5605,,Mexico\n07400 123456,,GB\n202 555 0142,,US\n")
	require.Contains(t, second[0], "could be of --country or of the column shipping_country")
	require.Equal(t, []string{"+447400123456", "+12025550142"}, second[1:])
	require.Equal(t, []string{"+525512345605", "+447400123456"}, numbersIn(t, "Phone,Dial Code\n55 1234 5605,52\n07400 123456,+44\n"))
	bare := numbersIn(t, "55 1234 5678,MX\n202 555 0142,US\n+12025550143,mobile\n")
	require.Contains(t, bare[0], "a country beside")
	require.Equal(t, []string{"+12025550142", "+12025550143"}, bare[1:])
}

func TestEveryPhoneOfARowIsOptedOut(t *testing.T) {
	t.Parallel()
	found := numbersIn(t, "Name,Billing Country,Billing Phone,Shipping Country,Shipping Phone,Phone Verified At,Accepts SMS Marketing\n"+
		"Zo\xeb,US,202 555 0142,GB,07400 123456,2026-03-01,no\nB,US,'+12025550143,US,(202) 555-0143\nC,,none,,202 555 0144\nD,,555,,202 555 0145\n")
	require.Equal(t, []string{"+12025550142", "+447400123456", "+12025550143", "+12025550144", "+12025550145"}, found[:5])
	require.Contains(t, found[5], "billing_phone: the phone number has too few")
	require.Equal(t, []string{"+12025550142", "+12025550143"}, numbersIn(t, "Name,Phone,Mobile (text)\nA,202 555 0142,202 555 0143\n"))
}
