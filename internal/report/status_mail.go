package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// MailStatus is the notices that go by email. They are judged apart from texts, so that neither hides the other's trouble.
type MailStatus struct {
	// Open counts them in each open state, and LastDay those that the mail server took or refused within Day.
	Open    map[notice.State]int64 `json:"open"`
	LastDay map[notice.State]int64 `json:"last_day"`
	// These three divide the pending mails whose time has come, but for those that wait for a setting. Untried ones have had
	// no refusal. Refused ones were held for a fault of our own account or sender, and Deferred ones for any other cause.
	Untried  MailWait `json:"untried"`
	Refused  MailWait `json:"refused"`
	Deferred MailWait `json:"deferred"`
	// Hold is set while a process holds all mail back, because the mail server is down or refuses to sign us in.
	Hold *Hold `json:"hold"`
	// LastProgress is when, within the last hour, the mail server last took or refused a mail for good.
	LastProgress *time.Time `json:"last_progress"`
	// Unconfirmed counts the mails of the last Day whose last reply was lost. They stay unconfirmed for good.
	Unconfirmed Incidents `json:"unconfirmed"`
}

// MailWait counts the due mails that wait in the same way.
type MailWait struct {
	Count int64 `json:"count"`
	// Since is when the oldest became due, and Cause is the latest refusal.
	Since time.Time `json:"since,omitzero"`
	Cause string    `json:"cause,omitempty"`
}

// Due counts the mails whose time has come, but for those that wait for a setting.
func (m MailStatus) Due() int64 { return m.Untried.Count + m.Refused.Count + m.Deferred.Count }

func (m *MailStatus) readUnconfirmed(batch *pgx.Batch) {
	batch.Queue(`SELECT count(*), max(last_post_at), (array_agg(id ORDER BY last_post_at DESC, id))[:20] FROM sendonce.in_doubt n
		WHERE state = 'unconfirmed' AND channel = 'email' AND last_post_at > now() - $1::interval`, Day).QueryRow(func(row pgx.Row) error {
		return row.Scan(&m.Unconfirmed.Count, postgres.Instant(&m.Unconfirmed.Latest), &m.Unconfirmed.NoticeIDs)
	})
}

// readWaits fills in the three waits. That reads every pending notice once more, so it is skipped if no mail is pending.
func (m *MailStatus) readWaits(ctx context.Context, tx pgx.Tx) error {
	if m.Open[notice.Pending] == 0 {
		return nil
	}
	rows, _ := tx.Query(ctx, `SELECT n.reason = 'held', n.reason = 'held' AND n.fault IS NOT DISTINCT FROM 'sender', count(*), min(n.ready_at), `+
		latestDetail("coalesce(n.held_at, n.ready_at)")+` FROM sendonce.pending n
		WHERE n.channel = 'email' AND n.ready_at <= now() AND n.reason <> 'unconfigured' AND n.brand = ANY(ARRAY(SELECT name FROM sendonce.brand)) GROUP BY 1, 2`)
	var held, refused bool
	var wait MailWait
	_, err := pgx.ForEachRow(rows, []any{&held, &refused, &wait.Count, &wait.Since, &wait.Cause}, func() error {
		switch {
		case refused:
			m.Refused = wait
		case held:
			m.Deferred = wait
		default:
			m.Untried = MailWait{Count: wait.Count, Since: wait.Since}
		}
		return nil
	})
	return err
}

// takeHold keeps the longest hold on the mail server, and returns the holds on texts.
func (m *MailStatus) takeHold(oldestFirst []Hold) []Hold {
	onTexts := []Hold{}
	for _, hold := range oldestFirst {
		if hold.Route != lifecycle.MailRoute {
			onTexts = append(onTexts, hold)
		} else if m.Hold == nil {
			m.Hold = &hold
		}
	}
	return onTexts
}

func (m *MailStatus) addTotals(state notice.State, lastDay int64, progress time.Time) {
	m.LastDay[state] += lastDay
	if !progress.IsZero() && (m.LastProgress == nil || progress.After(*m.LastProgress)) {
		m.LastProgress = &progress
	}
}
