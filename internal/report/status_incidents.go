package report

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
)

// NamedIncidents is the most ids that Incidents holds.
const NamedIncidents = 20

// Incidents counts the incidents of one sort within Day.
type Incidents struct {
	Count  int64     `json:"count"`
	Latest time.Time `json:"latest,omitzero"`
	// NoticeIDs names up to twenty, newest first.
	NoticeIDs []string `json:"notice_ids,omitempty"`
}

func (s *Status) readIncidents(batch *pgx.Batch) {
	// A resend made after the late receipt was someone's choice, and no incident. Nor is a mail a second text.
	s.SecondTexts.read(batch, `i.kind = 'second_message' OR EXISTS (
		SELECT FROM sendonce.entry n WHERE n.id = i.notice_id AND n.state IN ('accepted', 'delivered') AND n.channel = 'sms'
			AND EXISTS (`+readback.ChainTexts+` AND o.created_at <= i.at AND o.channel = 'sms') OFFSET 0)`)
	// A mail that did go says nothing about a gateway's log.
	s.Overturned.read(batch, `i.kind = 'overturned' AND NOT EXISTS (SELECT FROM sendonce.notice n WHERE n.id = i.notice_id AND n.channel = 'email' OFFSET 0)`)
}

// read counts each chain once, as it is one customer.
func (into *Incidents) read(batch *pgx.Batch, condition string) {
	batch.Queue(`SELECT count(*), max(at), (array_agg(id ORDER BY at DESC, id))[:$2] FROM (
		SELECT min(i.notice_id) AS id, max(i.at) AS at FROM sendonce.incident i
		WHERE i.at > now() - $1::interval AND (`+condition+`) GROUP BY split_part(i.notice_id, '~', 1)) chains`, Day, NamedIncidents).
		QueryRow(func(row pgx.Row) error { return row.Scan(&into.Count, postgres.Instant(&into.Latest), &into.NoticeIDs) })
}
