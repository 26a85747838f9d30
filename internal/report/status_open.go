package report

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Lack counts the pending notices that wait for the same missing setting.
type Lack struct {
	// Brand is as it was offered, and Detail is empty if the brand itself is what the settings lack.
	Brand  string `json:"brand"`
	Detail string `json:"detail,omitempty"`
	Count  int64  `json:"count"`
	// Since is when the oldest arrived.
	Since time.Time `json:"since"`
}

// Words names what is lacking.
func (l Lack) Words() string {
	if l.Detail == "" {
		return fmt.Sprintf("there is no brand %q", l.Brand)
	}
	return l.Detail
}

// Arrays compare by their first element, so the least of these pairs names the text that has been due the longest.
const pendingSQL = `SELECT brand, lack, silent, total, mails, (SELECT created_at FROM sendonce.notice WHERE seq = first), due, oldest_due, due_texts, oldest_due_text,
		(SELECT recipient FROM sendonce.notice WHERE seq = oldest_pair[2]::bigint)
	FROM (SELECT n.brand, CASE WHEN n.reason = 'unconfigured' THEN coalesce(n.detail, '') END AS lack, ` + readback.Silent + ` AS silent,
			count(*) AS total, count(*) FILTER (WHERE n.channel = 'email') AS mails, min(n.seq) AS first, count(*) FILTER (WHERE n.ready_at <= now()) AS due,
			min(n.ready_at) FILTER (WHERE n.ready_at <= now()) AS oldest_due,
			count(*) FILTER (WHERE n.ready_at <= now() AND n.channel = 'sms') AS due_texts,
			min(n.ready_at) FILTER (WHERE n.ready_at <= now() AND n.channel = 'sms') AS oldest_due_text,
			min(ARRAY[date_part('epoch', n.ready_at), n.seq]) FILTER (WHERE n.channel = 'sms') AS oldest_pair
		FROM sendonce.pending n GROUP BY 1, 2, 3) pending
	ORDER BY total DESC, brand, lack`

// countBacklog adds a statement that groups all pending notices, with sorts turned off. With scans disabled,
// the planner treats a sort as nearly free, and sorting a large backlog would spill to disk.
func countBacklog(batch *pgx.Batch, sql string, args ...any) *pgx.QueuedQuery {
	batch.Queue(`SET LOCAL enable_sort = off`)
	defer batch.Queue(`SET LOCAL enable_sort = on`)
	return batch.Queue(sql, args...)
}

// readOpen counts the open notices: in all, by brand and by route.
func (s *Status) readOpen(batch *pgx.Batch) {
	countBacklog(batch, pendingSQL).Query(s.addPending)
	batch.Queue(`SELECT brand, route, state, count(*) FROM sendonce.in_doubt GROUP BY 1, 2, 3 ORDER BY 2`).Query(func(rows pgx.Rows) error {
		var brandName, routeName string
		var state notice.State
		var count int64
		_, err := pgx.ForEachRow(rows, []any{&brandName, &routeName, &state, &count}, func() error {
			if brand := s.Brand(brandName); brand != nil {
				brand.Open[state] += count
			}
			if routeName == lifecycle.MailRoute {
				s.Mail.Open[state] += count
				return nil
			}
			route := s.addRoute(routeName)
			if route.InDoubt += count; state == notice.Unconfirmed {
				route.Unconfirmed += count
			}
			return nil
		})
		return err
	})
}

func (s *Status) addPending(rows pgx.Rows) error {
	for rows.Next() {
		var group Lack
		var detail *string
		var silent bool
		var mails, due, dueTexts int64
		var oldestDue, oldestDueText *time.Time
		var oldestDueTo string
		if err := rows.Scan(&group.Brand, &detail, &silent, &group.Count, &mails, &group.Since, &due, &oldestDue, &dueTexts, &oldestDueText, postgres.Text(&oldestDueTo)); err != nil {
			return err
		}
		s.Counts[notice.Pending] += group.Count
		s.Mail.Open[notice.Pending] += mails
		brand := s.Brand(group.Brand)
		if brand != nil {
			brand.Open[notice.Pending] += group.Count
		}
		if silent {
			continue // No customer waits for these.
		}
		if s.Due += due; oldestDue != nil && (s.OldestDue == nil || oldestDue.Before(*s.OldestDue)) {
			s.OldestDue = oldestDue
		}
		switch {
		case brand == nil:
			s.Lacks = append(s.Lacks, group)
		case detail != nil:
			group.Detail = *detail
			s.Lacks = append(s.Lacks, group)
		default:
			brand.Due, brand.DueInAll, brand.OldestDue, brand.oldestDueTo = dueTexts, due, oldestDueText, oldestDueTo
		}
	}
	return rows.Err()
}
