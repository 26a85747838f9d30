package policy

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const (
	washington = "+12025550142"
	idaho      = "+12085550142" // Boise and Los Angeles
	tollFree   = "+18005550142" // From Guam to Newfoundland
	worldwide  = "+80012345678"
)

func TestTheZoneFollowsFromTheNumber(t *testing.T) {
	t.Parallel()
	const night = "21:00-08:00"
	for _, c := range []struct{ name, hours, setting, to, own, now, until, next string }{
		{"one zone", night, AutoZone, washington, "", "2026-06-01T09:00:00Z", "2026-06-01T08:00:00-04:00", "2026-06-01T21:00:00-04:00"},
		{"an old name", night, AutoZone, "+919876543210", "", "2026-06-01T17:00:00Z", "2026-06-02T08:00:00+05:30", "2026-06-02T21:00:00+05:30"},
		{"morning in only one", night, AutoZone, idaho, "", "2026-06-01T08:30:00-06:00", "2026-06-01T08:00:00-07:00", "2026-06-01T21:00:00-06:00"},
		{"night in only one", night, AutoZone, idaho, "", "2026-06-01T20:30:00-07:00", "2026-06-02T08:00:00-07:00", "2026-06-02T21:00:00-06:00"},
		{"day in both", night, AutoZone, idaho, "", "2026-06-01T12:00:00-07:00", "", "2026-06-01T21:00:00-06:00"},
		{"never in both: the first", "09:30-09:00", AutoZone, idaho, "", "2026-06-01T03:00:00-06:00", "2026-06-01T09:00:00-06:00", "2026-06-01T09:30:00-06:00"},
		{"never in both: the second", "09:30-09:00", AutoZone, idaho, "", "2026-06-01T09:40:00-06:00", "2026-06-01T09:00:00-07:00", "2026-06-01T09:30:00-07:00"},
		{"in both too briefly to post", "10:01-09:00", AutoZone, idaho, "", "2026-06-01T09:10:00-06:00", "", "2026-06-01T10:01:00-06:00"},
		{"no zone", night, AutoZone, worldwide, "", "2026-06-01T02:00:00Z", "2026-06-01T08:00:00Z", "2026-06-01T21:00:00Z"},
		{"no number", night, AutoZone, "", "", "2026-06-01T02:00:00Z", "2026-06-01T08:00:00Z", "2026-06-01T21:00:00Z"},
		{"the notice's own", night, AutoZone, idaho, "Asia/Tokyo", "2026-06-01T17:00:00Z", "2026-06-02T08:00:00+09:00", "2026-06-02T21:00:00+09:00"},
		{"the shop's own", night, "UTC", washington, "", "2026-06-01T09:00:00Z", "", "2026-06-01T21:00:00Z"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules, err := New(c.hours, c.setting, nil, nil)
			require.NoError(t, err)
			until, quiet := rules.For(c.to).HoldUntil(instant(t, c.now), c.own)
			require.Equal(t, c.until != "", quiet)
			if quiet {
				require.Equal(t, instant(t, c.until), until.UTC())
			}
			next, _ := rules.For(c.to).NextQuiet(instant(t, c.now), c.own)
			require.Equal(t, instant(t, c.next), next.UTC())
		})
	}
}

func TestNoNumberWaitsForGoodOrForLessThanTheBestTime(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.IntRange(0, 47).Draw(t, "start")
		end := (start + rapid.IntRange(1, 47).Draw(t, "length")) % 48
		rules, err := New(fmt.Sprintf("%d:%02d-%d:%02d", start/2, start%2*30, end/2, end%2*30), AutoZone, nil, nil)
		require.NoError(t, err)
		to := rapid.SampledFrom([]string{idaho, tollFree, "+447400123456", "+351912345678", "+79123456789"}).Draw(t, "to")
		// No clock changes in July.
		now := time.Date(2026, 7, 1, 0, 30*rapid.IntRange(0, 47).Draw(t, "now"), 0, 0, time.UTC)

		awake := func(at time.Time) (count int) {
			for _, zone := range ZonesOf(to) {
				if !rules.Quiet.covers(at.In(zone)) {
					count++
				}
			}
			return count
		}
		best := now
		for at := now; at.Before(now.Add(day)); at = at.Add(30 * time.Minute) {
			if awake(at) > awake(best) {
				best = at
			}
		}
		until, quiet := rules.For(to).HoldUntil(now, "")
		require.Equal(t, best.After(now), quiet)
		if quiet {
			require.Equal(t, best, until.UTC())
			_, quiet = rules.For(to).HoldUntil(until.Add(time.Second), "")
			require.False(t, quiet)
		}
	})
}
