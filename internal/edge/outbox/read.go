package outbox

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

// batchSize is the most rows that one statement reads.
const batchSize = 500

// selection is a condition on the table's rows.
type selection string

const (
	waiting selection = `problem IS NULL`
	refused selection = `problem IS NOT NULL`
)

// row is what this build makes of a row: a notice, or a problem.
type row struct {
	id int64
	// version changes when someone edits the row.
	version   string
	createdAt time.Time
	notice    notice.Notice
	problem   string
}

// readRows parses each payload as it arrives, so only one is in memory at a time.
func readRows(ctx context.Context, db enqueue.Querier, which selection, after int64, locking string) ([]row, error) {
	rows, _ := db.Query(ctx, `SELECT id, xmin::text, created_at, `+payloadBytes+`
		FROM sendonce_outbox WHERE `+string(which)+` AND id > $1 ORDER BY id LIMIT $2 `+locking, after, batchSize)
	return pgx.CollectRows(rows, func(from pgx.CollectableRow) (r row, err error) {
		var payload []byte
		if err := from.Scan(&r.id, &r.version, &r.createdAt, &payload); err != nil {
			return r, err
		}
		if parsed, refusal := notice.Parse(payload); refusal != nil {
			r.problem = refusal.Error()
		} else {
			r.notice = parsed
		}
		return r, nil
	})
}
