package migrations

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/segments"
)

// moveFile is the migration that is run once for each batch of notices, and commits each with how far it has come.
const moveFile = "sql/032_move.sql"

// moveBatch is what a kill can cost. The move locks nothing that an offer needs.
const moveBatch = 10_000

// Progress is told how many notices a long migration has moved, and about how many there are.
type Progress func(moved, total int64)

func (m migrator) moveNotices(ctx context.Context, script string) error {
	var total int64
	for {
		var moved int64
		done := false
		if err := m.transact(ctx, func(tx pgx.Tx) (err error) {
			if done, err = moveSome(ctx, tx, script); err != nil {
				return err
			}
			// The tally has counted the closed notices. The open ones are counted once.
			return tx.QueryRow(ctx, `SELECT sum(moved), coalesce(nullif($1::bigint, 0), (SELECT coalesce(sum(notices), 0) FROM sendonce.tally)
				+ (SELECT count(*) FROM sendonce.former_notice WHERE state IN ('pending', 'sending', 'unconfirmed'))) FROM sendonce.former_progress`, total).Scan(&moved, &total)
		}); err != nil || done {
			return err
		}
		m.progress(moved, max(total, moved))
	}
}

func moveSome(ctx context.Context, tx pgx.Tx, script string) (done bool, err error) {
	if _, err := tx.Exec(ctx, `SET LOCAL jit = off; SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '64MB'`); err != nil {
		return false, err
	}
	var state string
	var after, last int64
	err = tx.QueryRow(ctx, `SELECT p.state, p.seq, next.seq FROM (
			SELECT * FROM sendonce.former_progress ORDER BY state NOT IN ('pending', 'sending', 'unconfirmed'), state) p,
		LATERAL (SELECT max(seq) FROM (SELECT seq FROM sendonce.former_notice WHERE state = p.state AND seq > p.seq ORDER BY seq LIMIT $1) batch) AS next (seq)
		WHERE next.seq IS NOT NULL LIMIT 1`, moveBatch).Scan(&state, &after, &last)
	if errors.Is(err, pgx.ErrNoRows) {
		return true, nil
	} else if err != nil {
		return false, err
	}

	var seqs []int64
	var countries []string
	var sizes []int16
	var seq int64
	var to, text string
	rows, _ := tx.Query(ctx, `SELECT seq, coalesce(recipient, ''), CASE WHEN by_email THEN '' ELSE coalesce(body, '') END FROM sendonce.former_notice
		WHERE state = $1 AND seq > $2 AND seq <= $3 AND message_id IS NOT NULL AND country IS NULL`, state, after, last)
	if _, err := pgx.ForEachRow(rows, []any{&seq, &to, &text}, func() error {
		size := 0
		if text != "" {
			size = segments.Count(text)
		}
		seqs, countries, sizes = append(seqs, seq), append(countries, policy.Country(to)), append(sizes, int16(size))
		return nil
	}); err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, script, state, after, last, seqs, countries, sizes)
	return false, err
}
