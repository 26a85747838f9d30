package home

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Progress is all that people are told of the ledger's home.
type Progress struct {
	Standing
	// Since is when the halt was noticed, or a person began its catch-up. It is zero until a replica has run.
	// A further run of the server does not reset it, so that repeated restarts cannot hide a catch-up that never ends.
	Since time.Time `json:"since,omitzero"`
	// Reading is set once the catch-up's wait is over. Messages and Strays count what it has read.
	Reading  bool  `json:"reading"`
	Messages int64 `json:"messages"`
	Strays   int64 `json:"strays"`
	// Problem is why a log cannot be read, since UnreadSince.
	Problem     string    `json:"problem,omitempty"`
	UnreadSince time.Time `json:"unread_since,omitzero"`
	// Forgot is set for a day after a catch-up, which no person began, has found that commits since ForgotSince may be lost.
	Forgot      Sign      `json:"forgot,omitempty"`
	ForgotSince time.Time `json:"forgot_since,omitzero"`
}

// QueueProgress adds its reads to a batch.
func QueueProgress(batch *pgx.Batch, into *Progress) {
	batch.Queue(standingSQL).QueryRow(func(row pgx.Row) (err error) {
		into.Standing, err = scanStanding(row)
		return err
	})
	batch.Queue(`SELECT CASE WHEN g.begun_by IS NULL THEN g.noticed_at ELSE g.begun_at END, g.until IS NOT NULL, r.*, lost.* FROM (
			SELECT coalesce(sum(messages), 0)::bigint, coalesce(sum(strays), 0)::bigint, coalesce(max(problem), ''), min(failing_since) FROM sendonce.gap_reading) r
		LEFT JOIN sendonce.gap g ON g.ended_at IS NULL, (SELECT coalesce(max(forgot), ''), min(mark) FROM sendonce.gap
			WHERE forgot IS NOT NULL AND moved IS NULL AND begun_by IS NULL AND begun_at > now() - interval '1 day') lost`).QueryRow(func(row pgx.Row) error {
		return row.Scan(postgres.Instant(&into.Since), &into.Reading, &into.Messages, &into.Strays, &into.Problem, postgres.Instant(&into.UnreadSince),
			&into.Forgot, postgres.Instant(&into.ForgotSince))
	})
}

// Progress reads the ledger's standing and how far its catch-up has come. It changes nothing.
func (h Store) Progress(ctx context.Context) (progress Progress, err error) {
	batch := &pgx.Batch{}
	QueueProgress(batch, &progress)
	err = h.pool.SendBatch(ctx, batch).Close()
	return progress, err
}

// Why says in sentences what the halt is, and what it waits for. It is empty with no halt.
func (p Progress) Why() string {
	switch p.Halt {
	case "":
		return ""
	case notice.WaitMoved:
		return "This ledger has moved: " + p.Moved.Words() + ". Nothing goes out until a person says whether it is the real one or a copy."
	}
	why := "The database may have forgotten what was sent since " + stamp(p.Mark) + ", so sending waits for a catch-up. "
	if len(p.CaughtUp) > 0 {
		why += "These brands have caught up, and go on: " + strings.Join(p.CaughtUp, ", ") + ". "
	}
	switch {
	case p.Since.IsZero():
		return why + "It begins once `sendonce serve` runs."
	case p.Problem != "":
		return why + "The gateway's log cannot be read: " + p.Problem + "."
	case !p.Reading:
		return why + "It first waits for the last posts to reach the gateway's log."
	}
	return why + fmt.Sprintf("It is reading the gateway's log. Messages read: %d. Ours, and unknown to the ledger: %d.", p.Messages, p.Strays)
}

// Due says which command a person must run. It is empty if the halt ends by itself.
func (p Progress) Due() string {
	switch {
	case p.Halt == notice.WaitMoved:
		return "Run " + choices + "."
	case p.Halt != "" && p.Problem != "":
		return "Mend that or, if the database has surely lost nothing, run `sendonce resume --real --nothing-lost`."
	}
	return ""
}

// Loss says what may need repeating. It is empty unless Forgot is set.
func (p Progress) Loss() string {
	if p.Forgot == "" {
		return ""
	}
	sign := "The gateway has a text that the database had forgotten"
	if p.Forgot == ByTimeline {
		sign = "The database has a new timeline, as after a failover"
	}
	return sign + ", so commits since " + stamp(p.ForgotSince) + " may be lost. " +
		"Offers since then, and cancels, erasures and opt-outs made by hand, may need repeating. A notice that is offered again is not texted twice."
}

func stamp(t time.Time) string { return t.UTC().Format(time.DateTime + " MST") }
