package outbox

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/intake"
)

// batchSize is the most rows that one statement reads.
const batchSize = 500

// selection chooses among a table's rows. Its condition has the ids as $2, which is NULL for none.
type selection struct {
	condition string
	ids       []int64
}

func waiting(except ...int64) selection {
	return selection{`problem IS NULL AND (id = ANY($2::bigint[])) IS NOT TRUE`, except}
}

func refused() selection { return selection{condition: `problem IS NOT NULL AND $2::bigint[] IS NULL`} }

func among(ids []int64) selection { return selection{`id = ANY($2::bigint[])`, ids} }

// where takes as $1 the id after which to go on.
func (s selection) where() string { return ` WHERE id > $1 AND ` + s.condition }

// row is an outbox row, read as an offer.
type row struct {
	id int64
	// version changes when someone edits the row.
	version   string
	createdAt time.Time
	offer     intake.Offer
}

// readRows parses each payload as it arrives, so only one is in memory at a time.
func readRows(ctx context.Context, db intake.Querier, in table, which selection, after int64, locking string) ([]row, error) {
	rows, _ := db.Query(ctx, `SELECT id, xmin::text, created_at, `+payloadBytes+`
		FROM `+string(in)+which.where()+` ORDER BY id LIMIT $3 `+locking, after, which.ids, batchSize)
	return pgx.CollectRows(rows, func(from pgx.CollectableRow) (r row, err error) {
		var payload []byte
		err = from.Scan(&r.id, &r.version, &r.createdAt, &payload)
		r.offer = intake.Read(payload)
		return r, err
	})
}
