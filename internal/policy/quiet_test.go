package policy

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/notice"
)

// TestMain seeds the property test. The same flags on the command line override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestParseQuietHours(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"21:00-08:00":            "21:00-08:00",
		"21:00 - 9:00":           "21:00-09:00",
		"21:30\u00a0–\u00a08:15": "21:30-08:15",
		"22:00-24:00":            "22:00-00:00",
		"0:00—6:00":              "00:00-06:00",
		"":                       "off",
		"Off":                    "off",
	} {
		quiet, err := ParseQuietHours(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, quiet.String())
	}
	for typed, want := range map[string]string{
		"08:00-8:00":  "different times",
		"00:00-24:00": "different times",
		"21:00":       "24-hour clock",
		"9pm-8am":     "24-hour clock",
		"25:00-08:00": "24-hour clock",
		"21:00-24:01": "24-hour clock",
		"21:60-08:00": "24-hour clock",
	} {
		_, err := ParseQuietHours(typed)
		require.ErrorContains(t, err, want, typed)
	}
}

func TestQuietCalendar(t *testing.T) {
	t.Parallel()
	const night, newYork = "21:00-08:00", "America/New_York"
	for _, c := range []struct{ name, hours, zone, now, until, next string }{
		{"just before", night, "UTC", "2026-06-01T20:59:59.999Z", "", "2026-06-01T21:00:00Z"},
		{"the start is quiet", night, "UTC", "2026-06-01T21:00:00Z", "2026-06-02T08:00:00Z", "2026-06-02T21:00:00Z"},
		{"the end is not", night, "UTC", "2026-06-02T08:00:00Z", "", "2026-06-02T21:00:00Z"},
		{"no zone", night, "", "2026-06-01T17:00:00Z", "2026-06-02T08:00:00+09:00", "2026-06-02T21:00:00+09:00"},
		{"unknown zone", night, "Mars/Olympus", "2026-06-01T17:00:00Z", "2026-06-02T08:00:00+09:00", "2026-06-02T21:00:00+09:00"},
		{"short night", night, newYork, "2026-03-07T22:00:00-05:00", "2026-03-08T08:00:00-04:00", "2026-03-08T21:00:00-04:00"},
		{"long night", night, newYork, "2026-10-31T22:00:00-04:00", "2026-11-01T08:00:00-05:00", "2026-11-01T21:00:00-05:00"},
		{"the end is skipped", "21:00-02:30", newYork, "2026-03-08T01:00:00-05:00", "2026-03-08T03:00:00-04:00", "2026-03-08T21:00:00-04:00"},
		{"the start is skipped", "02:30-08:00", newYork, "2026-03-08T01:00:00-05:00", "", "2026-03-08T03:00:00-04:00"},
		{"the span is skipped", "02:10-02:50", newYork, "2026-03-08T01:00:00-05:00", "", "2026-03-09T02:10:00-04:00"},
		{"the end comes twice", "21:00-01:30", newYork, "2026-11-01T01:00:00-04:00", "2026-11-01T01:30:00-04:00", "2026-11-01T01:00:00-05:00"},
		{"half-hour change", night, "Australia/Lord_Howe", "2026-10-03T22:00:00+10:30", "2026-10-04T08:00:00+11:00", "2026-10-04T21:00:00+11:00"},
		{"Kathmandu", night, "Asia/Kathmandu", "2026-06-01T15:15:00Z", "2026-06-02T02:15:00Z", "2026-06-02T15:15:00Z"},
		{"Chatham", night, "Pacific/Chatham", "2026-09-26T22:00:00+12:45", "2026-09-27T08:00:00+13:45", "2026-09-27T21:00:00+13:45"},
		{"last day of a leap year", night, newYork, "2040-12-31T02:00:00-05:00", "2040-12-31T08:00:00-05:00", "2040-12-31T21:00:00-05:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules, err := New(c.hours, "Asia/Tokyo", nil, nil)
			require.NoError(t, err)
			until, quiet := rules.QuietUntil(instant(t, c.now), c.zone)
			require.Equal(t, c.until != "", quiet)
			if quiet {
				require.Equal(t, instant(t, c.until), until.UTC())
			}
			next, ok := rules.NextQuiet(instant(t, c.now), c.zone)
			require.True(t, ok)
			require.Equal(t, instant(t, c.next), next.UTC())
		})
	}
}

func instant(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return parsed.UTC()
}

func TestZeroRulesAreNeverQuietAndUseUTC(t *testing.T) {
	t.Parallel()
	now := instant(t, "2026-06-01T02:00:00Z")
	_, quiet := Rules{}.QuietUntil(now, "")
	require.False(t, quiet)
	_, ok := Rules{}.NextQuiet(now, "")
	require.False(t, ok)

	until, _ := Rules{Quiet: QuietHours{end: 8 * time.Hour}}.QuietUntil(now, "")
	require.Equal(t, instant(t, "2026-06-01T08:00:00Z"), until.UTC())
}

func TestQuietHoursAgreeWithAClockWatchedEveryMinute(t *testing.T) {
	t.Parallel()
	zones := []string{
		"America/New_York", "Australia/Lord_Howe", "Pacific/Chatham", "Asia/Kathmandu", "America/Santiago", "America/Havana",
		"America/St_Johns", "Europe/Dublin", "Africa/Casablanca", "Antarctica/Troll", "Pacific/Apia", "UTC",
	}
	// Clocks change in the small hours, so edges are often drawn there.
	minuteOfDay := rapid.OneOf(rapid.IntRange(0, 24*60-1), rapid.Map(rapid.IntRange(0, 16), func(n int) int { return n * 15 }))
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(zones).Draw(t, "zone")
		zone, err := notice.Zone(name)
		require.NoError(t, err)
		start := minuteOfDay.Draw(t, "start")
		end := minuteOfDay.Filter(func(m int) bool { return m != start }).Draw(t, "end")
		from, to := fmt.Sprintf("%02d:%02d", start/60, start%60), fmt.Sprintf("%02d:%02d", end/60, end%60)
		rules, err := New(from+"-"+to, "", nil, nil)
		require.NoError(t, err)

		now := time.Date(rapid.IntRange(2010, 2045).Draw(t, "year"), 1, rapid.IntRange(1, 366).Draw(t, "day"), 0, 0, 0, 0, zone)
		if _, change := now.ZoneBounds(); !change.IsZero() {
			now = change
		}
		now = now.Add(time.Duration(rapid.IntRange(-30*60, 3*60).Draw(t, "minutes")) * time.Minute)
		now = now.Add(time.Duration(rapid.Int64Range(0, int64(time.Minute)-1).Draw(t, "nanoseconds"))).UTC()

		isQuiet := func(at time.Time) bool {
			clock := at.In(zone).Format("15:04")
			if from < to {
				return from <= clock && clock < to
			}
			return from <= clock || clock < to
		}
		watch := now.Truncate(time.Minute)
		for isQuiet(watch) {
			watch = watch.Add(time.Minute)
		}
		until, quiet := rules.QuietUntil(now, name)
		require.Equal(t, isQuiet(now), quiet)
		if quiet {
			require.Equal(t, watch, until.UTC())
		}
		for !isQuiet(watch) {
			watch = watch.Add(time.Minute)
		}
		next, _ := rules.NextQuiet(now, name)
		require.Equal(t, watch, next.UTC())
	})
}
