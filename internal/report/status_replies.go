package report

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// ReplyStatus is what customers have texted back.
type ReplyStatus struct {
	// LastDay counts the replies of the last Day.
	LastDay ReplyCounts `json:"last_day"`
	// UnreadSenders counts the senders whose replies could not be read from the gateway's log at the last try.
	UnreadSenders int64 `json:"unread_senders"`
	// UnreadSince is when the first of them began to fail.
	UnreadSince *time.Time `json:"unread_since"`
}

// ReplyCounts counts replies by what they asked for.
type ReplyCounts struct {
	Stop  int64 `json:"stop"`
	Start int64 `json:"start"`
	Other int64 `json:"other"`
}

// Total counts them all.
func (c ReplyCounts) Total() int64 { return c.Stop + c.Start + c.Other }

func (s *Status) readReplies(batch *pgx.Batch) {
	// A sender that has left the settings is tried no more, and so drops out.
	batch.Queue(`SELECT count(*), min(failing_since)
		FROM sendonce.reply_reading WHERE failing AND tried_at > now() - interval '10 minutes'`).QueryRow(func(row pgx.Row) error {
		return row.Scan(&s.Replies.UnreadSenders, &s.Replies.UnreadSince)
	})
	// The row with no brand is the sum of all brands.
	batch.Queue(`SELECT brand, count(*) FILTER (WHERE keyword = 'stop'), count(*) FILTER (WHERE keyword = 'start'), count(*) FILTER (WHERE keyword = '')
		FROM sendonce.reply WHERE received_at > now() - $1::interval GROUP BY ROLLUP (1)`, Day).Query(func(rows pgx.Rows) error {
		var name string
		var counts ReplyCounts
		_, err := pgx.ForEachRow(rows, []any{postgres.Text(&name), &counts.Stop, &counts.Start, &counts.Other}, func() error {
			if name == "" {
				s.Replies.LastDay = counts
			} else if brand := s.Brand(name); brand != nil {
				brand.Replies = counts
			}
			return nil
		})
		return err
	})
}
