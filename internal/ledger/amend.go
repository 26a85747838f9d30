package ledger

import (
	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// queueAmendments stores corrected data under the guard of its change, so it cannot pass a post.
func queueAmendments(batch *pgx.Batch, won []*save) {
	for _, call := range won {
		e := call.entry
		if !e.Unsaved.Amended {
			continue
		}
		batch.Queue(`UPDATE sendonce.notice SET data = $2::text::jsonb, metadata = $3::text::jsonb WHERE seq = $1`, e.Seq, e.Data, e.Metadata)
		// The new data may be what its template lacked.
		if e.Reason == notice.WaitUnconfigured {
			batch.Queue(`WITH woken AS (SELECT $1::bigint AS job_id) `+rivertable.RunWokenJobs, e.JobID)
		}
	}
}
