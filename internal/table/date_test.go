package table_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/table"
)

func TestDatesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	zone := time.FixedZone("", 3600)
	for want, spellings := range map[string][]string{
		"2027-03-04T00:00:00+01:00": {"2027-03-04", "2027/3/4", "20270304", "04.03.2027", "4.3.27", "04-Mar-27", "4 March 2027", "Thursday, March 4th, 2027"},
		"2027-03-04T16:30:00+01:00": {"2027-03-04 16:30:00", "2027-03-04T16:30", "04.03.2027 16:30", "Mar 4, 2027 at 4:30\u202fpm"},
		"2027-03-04T00:05:00+01:00": {"2027-03-04 12:05 AM", "2027-03-04 0:05"},
		"2027-03-14T16:30:00-05:00": {"3/14/2027 4:30:00 PM -05:00", "14/03/27 16:30 -05", "Sun, 14 Mar 2027 16:30:00 -0500"},
		"2027-09-09T04:30:00Z":      {"9/9/2027 04:30 UTC", "9 Sept 2027 4:30 GMT"},
	} {
		for _, typed := range spellings {
			date, err := table.ReadDate(typed, "")
			require.NoError(t, err, typed)
			require.Equal(t, want, date.At(zone).Format(time.RFC3339), typed)
		}
	}
	for _, typed := range []string{"", "soon", "46388", "31.02.2027", "2027-03-04 25:00", "2027-03-04 16:30 EST", "4 March", "16:30"} {
		_, err := table.ReadDate(typed, "")
		require.ErrorContains(t, err, "is not a date", typed)
	}
}

func TestOnlyTheOrderSettlesADateThatIsTwoDays(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"01/03/2026", "1-3-26 4:30"} {
		_, err := table.ReadDate(typed, "")
		require.ErrorContains(t, err, "--date-order")
		for order, month := range map[table.DateOrder]time.Month{table.DayFirst: time.March, table.MonthFirst: time.January} {
			date, err := table.ReadDate(typed, order)
			require.NoError(t, err)
			require.Equal(t, month, date.Month())
		}
	}
	_, err := table.ReadDate("13/03/2026", table.MonthFirst)
	require.ErrorContains(t, err, "--date-order")
}

func TestAShortYearThatMayComeFirstIsNotGuessed(t *testing.T) {
	t.Parallel()
	_, err := table.ReadDate("26-03-01", "")
	require.ErrorContains(t, err, "could start or end with its year")
	date, err := table.ReadDate("26-03-01", table.DayFirst)
	require.NoError(t, err)
	require.Equal(t, "2001-03-26", date.Format(time.DateOnly))
}
