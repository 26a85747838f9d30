package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/internal/readback"
)

// Summary says what the outbox holds.
type Summary struct {
	// Waiting counts the notices that the ledger does not hold yet, each once.
	Waiting int64 `json:"waiting"`
	// Oldest is when the first of them was written. It is nil if none waits.
	Oldest *time.Time `json:"oldest,omitempty"`
	// Stuck counts the rows that have a problem.
	Stuck int64 `json:"stuck"`
}

// maxCompared bounds the work of a Summary. Rows past it all count as waiting. The relay
// works from the oldest, so the rows that it has offered and not yet deleted come first.
const maxCompared = 20 * batchSize

// Summary fails if it cannot read either database: it never reports an empty outbox instead.
func (o *Outbox) Summary(ctx context.Context) (Summary, error) {
	var summary Summary
	counted := map[string]bool{}
	if err := o.eachTable(ctx, func(in table) error { return o.summarize(ctx, in, counted, &summary) }); err != nil {
		return Summary{}, err
	}
	return summary, nil
}

func (o *Outbox) summarize(ctx context.Context, in table, counted map[string]bool, summary *Summary) error {
	var after int64
	for compared := 0; compared < maxCompared; compared += batchSize {
		rows, err := readRows(ctx, o.pool, in, waiting(), after, "")
		if err != nil {
			return explain(err)
		}
		if err := o.countWaiting(ctx, rows, counted, summary); err != nil {
			return fmt.Errorf("the ledger: %w", err)
		}
		if len(rows) > 0 {
			after = rows[len(rows)-1].id
		}
		if len(rows) < batchSize {
			break
		}
	}
	var rest, stuck int64
	var oldest *time.Time
	if err := o.pool.QueryRow(ctx, `SELECT count(*), min(created_at), (SELECT count(*) FROM `+string(in)+` WHERE problem IS NOT NULL)
		FROM `+string(in)+` WHERE problem IS NULL AND id > $1`, after).Scan(&rest, &oldest, &stuck); err != nil {
		return explain(err)
	}
	if summary.Stuck += stuck; oldest != nil {
		summary.add(rest, *oldest)
	}
	return nil
}

func (o *Outbox) countWaiting(ctx context.Context, rows []row, counted map[string]bool, summary *Summary) error {
	if len(rows) == 0 {
		return nil
	}
	ids := make([]string, len(rows))
	for i, r := range rows {
		if r.offer.Refusal == nil {
			ids[i] = r.offer.Notice.ID
		}
	}
	page, err := readback.Of(o.store).List(ctx, readback.Filter{IDs: ids}, len(ids), "")
	if err != nil {
		return err
	}
	held := make(map[string]readback.Record, len(page.Notices))
	for _, record := range page.Notices {
		held[record.ID] = record
	}
	for _, r := range rows {
		record, found := held[r.offer.Notice.ID]
		switch {
		case r.offer.Refusal != nil, found && !r.offer.Repeats(record.Compared()):
			// The row will be refused, but has no problem set yet, and setting one may fail. Counted as waiting, it ages and is noticed.
			summary.add(1, r.createdAt)
		case !found && !counted[r.offer.Notice.ID]:
			counted[r.offer.Notice.ID] = true
			summary.add(1, r.createdAt)
		}
	}
	return nil
}

func (s *Summary) add(rows int64, written time.Time) {
	if s.Waiting += rows; s.Oldest == nil || written.Before(*s.Oldest) {
		s.Oldest = new(written.UTC())
	}
}
