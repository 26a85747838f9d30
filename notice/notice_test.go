package notice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/notice"
)

func shipped() notice.Notice {
	return notice.Notice{ID: "shipped-1042-1", To: "+12025550142", Text: "Your order 1042 has shipped."}
}

func requireKept(t *testing.T, n notice.Notice) {
	t.Helper()
	got, err := n.Normalize()
	require.NoError(t, err, "%+v", n)
	require.Equal(t, n, got)
}

func requireRefused(t *testing.T, n notice.Notice, field string) {
	t.Helper()
	_, err := n.Normalize()
	var problem *notice.FieldError
	require.ErrorAs(t, err, &problem, "%+v", n)
	require.Equal(t, field, problem.Field)
}

func TestIDs(t *testing.T) {
	t.Parallel()
	n := shipped()
	for _, n.ID = range []string{"7", "Shop:order_1.2-b", strings.Repeat("a", 128)} {
		requireKept(t, n)
	}
	for _, n.ID = range []string{"", "-a", "a~2", "a b", "a/b", "a\n", "é", strings.Repeat("a", 129)} {
		requireRefused(t, n, "id")
	}
}

func TestTexts(t *testing.T) {
	t.Parallel()
	n := shipped()
	for _, n.Text = range []string{" kept\r\nas written ", "<b>&'; --", "発送しました", strings.Repeat("📦", 1600)} {
		requireKept(t, n)
	}
	for _, n.Text = range []string{"", " \n\u00a0", "a\x00b", "caf\xe9", strings.Repeat("a", 1601)} {
		requireRefused(t, n, "text")
	}
}

func TestTimesReadBackAsWritten(t *testing.T) {
	t.Parallel()
	n := shipped()
	for _, n.OccurredAt = range []notice.Time{
		"2026-03-01T14:30:00+05:30", "2026-03-01T14:30:00.123456789Z", "2026-03-01 14:30:00-00:00", "2028-02-29t14:30:00z",
	} {
		requireKept(t, n)
	}
	for _, wrong := range []notice.Time{
		"2026-03-01", "2026-03-01T14:30:00", "2026-02-29T14:30:00Z", "2026-03-01T24:00:00Z", "2026-03-01T14:30:00+16:00",
		"0001-01-01T00:00:00Z", "9999-12-31T23:00:00-05:00", "1772375400", "tomorrow",
	} {
		occurred, after, expires := shipped(), shipped(), shipped()
		occurred.OccurredAt, after.SendAfter, expires.ExpiresAt = wrong, wrong, wrong
		requireRefused(t, occurred, "occurred_at")
		requireRefused(t, after, "send_after")
		requireRefused(t, expires, "expires_at")
	}
	india := time.FixedZone("", 5*3600+30*60)
	require.EqualValues(t, "2026-03-01T14:30:00+05:30", notice.At(time.Date(2026, 3, 1, 14, 30, 0, 0, india)))
}

func TestOffsetsAsLanguagesPrintThem(t *testing.T) {
	t.Parallel()
	for _, written := range []notice.Time{
		"2026-03-01T14:30:00+0100", "2026-03-01 14:30:00+01", "2026-03-01 19:00:00.000 +0530", "2026-03-01 13:30:00 UTC", "2026-03-01T08:30-05:00",
	} {
		instant, ok := written.Instant()
		require.True(t, ok, written)
		require.Equal(t, time.Date(2026, 3, 1, 13, 30, 0, 0, time.UTC), instant.UTC(), written)
	}
}

func TestExpiryMustFollowSendAfterAsAnInstant(t *testing.T) {
	t.Parallel()
	n := shipped()
	n.SendAfter, n.ExpiresAt = "2026-03-01T14:30:00+05:30", "2026-03-01T09:00:01Z"
	requireKept(t, n)
	n.ExpiresAt = "2026-03-01T09:00:00Z"
	requireRefused(t, n, "expires_at")
}

func TestZones(t *testing.T) {
	t.Parallel()
	n := shipped()
	for _, n.TimeZone = range []string{"UTC", "Asia/Kolkata", "America/Argentina/Buenos_Aires", "America/Port-au-Prince", "Etc/GMT+5"} {
		requireKept(t, n)
	}
	for _, n.TimeZone = range []string{"Local", "Mars/Olympus", "America", "+05:30", "America/New York", "../UTC", "UTC\x00"} {
		requireRefused(t, n, "time_zone")
	}
}

func TestEveryStateIsPendingInDoubtOrClosed(t *testing.T) {
	t.Parallel()
	var inDoubt, closed []notice.State
	for _, state := range notice.States() {
		if state.InDoubt() {
			inDoubt = append(inDoubt, state)
		}
		if state.Closed() {
			closed = append(closed, state)
		}
	}
	require.Equal(t, []notice.State{"sending", "unconfirmed"}, inDoubt)
	require.Equal(t, []notice.State{"accepted", "delivered", "undelivered", "not_sent"}, closed)
}
