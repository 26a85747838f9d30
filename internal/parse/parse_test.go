package parse

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestTimesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for typed, want := range map[string]string{
		"2h": "2026-03-10T10:00:00Z", "3d": "2026-03-07T12:00:00Z", " 1d 12h": "2026-03-09T00:00:00Z", "1.5h": "2026-03-10T10:30:00Z",
		"2026-03-01": "2026-03-01T00:00:00Z", "2026-03-01T14:30:00+05:30": "2026-03-01T09:00:00Z", "2026-03-01t14:30z": "2026-03-01T14:30:00Z",
		"2026-03-01 14:30:00.25+01": "2026-03-01T13:30:00Z",
	} {
		got, err := Flags.Time(typed, now)
		require.NoError(t, err, typed)
		require.Equal(t, want, got.UTC().Format(time.RFC3339), typed)
	}
	for _, typed := range []string{"", "0", "2", "-2h", "1d5", "yesterday", "01/02/2026", "2026-03-01 14:30:00", "2026-02-30", "0001-01-01"} {
		_, err := Flags.Time(typed, now)
		require.Error(t, err, typed)
	}
}

func TestAFilterMeansTheSameAsFlagsAndInAnAddress(t *testing.T) {
	t.Parallel()
	values := url.Values{
		"state": {"Not-Sent"}, "reason": {"cancelled"}, "prefix": {" shipped-"}, "order": {"#1042"}, "brand": {"Acme", "zenith"}, //nolint:misspell // People type both.
		"to": {"+1 (202) 555-0142"}, "email": {"ann+shop@example.com"}, "since": {"2026-03-01"}, "until": {"2026-03-02T00:00:00Z"},
	}
	for _, source := range []Source{Flags, Query} {
		got, err := source.Filter(values)
		require.NoError(t, err)
		got.Since, got.Until = got.Since.UTC(), got.Until.UTC()
		require.Equal(t, readback.Filter{
			State: notice.NotSent, Reason: notice.Canceled, Prefix: "shipped-", Order: "#1042", Brands: []string{"acme", "zenith"},
			To: "+12025550142", Email: "ann+shop@example.com",
			Since: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), Until: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC),
		}, got)

		// To ignore one of these would choose every customer.
		for _, name := range []string{"to", "email", "order"} {
			_, err := source.Filter(url.Values{name: {""}})
			require.Error(t, err, name)
		}
	}
}
