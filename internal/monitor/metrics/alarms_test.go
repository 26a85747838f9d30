package metrics

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
)

// raisedNow scrapes, and names each alarm that is on, after its brand if it has one.
func raisedNow(t *testing.T, m *Metrics) (names []string) {
	body := scrape(t.Context(), m, "").Body.String()
	require.Equal(t, len(scraped()), strings.Count(body, `sendonce_alarm{brand="",`), "every alarm has a series, raised or not")
	for _, match := range regexp.MustCompile(`(?m)^sendonce_alarm{brand="(\w*)",name="(\w+)"} 1$`).FindAllStringSubmatch(body, -1) {
		names = append(names, strings.TrimSpace(match[1]+" "+match[2]))
	}
	return names
}

func TestAnAlarmIsOneSeriesForEachBrandWhateverItsCauses(t *testing.T) {
	t.Parallel()
	now := time.Now()
	due := new(now.Add(-alarm.StallLimit))
	m := New(Config{
		Ledger: func(context.Context) (report.Status, error) {
			return report.Status{
				Now: now, ReconciledAt: now, UnreadableJobs: 1,
				Routes: []report.RouteStatus{{Name: "main"}, {Name: "spare"}},
				Brands: []report.BrandStatus{{Name: "acme", OldestDue: due}, {Name: "bolt", OldestDue: due, LastProgress: &now}},
			}, nil
		},
		Outbox: func(context.Context) (outbox.Summary, error) { return outbox.Summary{Stuck: 1}, nil },
		Log:    zap.NewNop(),
	})
	require.ElementsMatch(t, []string{"acme " + alarm.SendingStalled, alarm.UnreadableInput}, raisedNow(t, m))
}

func TestAnOutageRaisesItsAlarmOnceItHasLastedWithoutABreak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fault := errors.New("no")
		m := New(Config{
			Ledger:   func(context.Context) (report.Status, error) { return report.Status{}, nil },
			Writable: func(context.Context) error { return fault },
			Outbox:   func(context.Context) (outbox.Summary, error) { return outbox.Summary{}, fault },
			Log:      zap.NewNop(),
		})
		require.Empty(t, raisedNow(t, m))
		time.Sleep(alarm.Grace)
		require.Equal(t, []string{alarm.DatabaseUnwritable}, raisedNow(t, m))
		time.Sleep(alarm.StallLimit - alarm.Grace)
		require.Equal(t, []string{alarm.DatabaseUnwritable, alarm.OutboxStalled}, raisedNow(t, m))

		fault = nil
		require.Empty(t, raisedNow(t, m))
		fault = errors.New("again")
		require.Empty(t, raisedNow(t, m))
	})
}
