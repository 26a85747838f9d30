package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// This file is where notices meet opt-outs. Package customer keeps the rest of them.

// DigestKey is the key of sendonce.number_digest. A statement reads it once.
const DigestKey = `(SELECT mark || secret FROM sendonce.opt_out_key WHERE sole)`

// WordsOf is SQL for the optout.Words of a number as JSON, or NULL if there are none.
func WordsOf(number string) string {
	return `(SELECT json_agg(w ORDER BY w.seq) FROM sendonce.opt_out_word w WHERE w.digest = ANY(sendonce.number_digests(` + DigestKey + `, ` + number + `)))`
}

// optOutsOf is the optout.History of a notice n. For most it is NULL, at the cost of two digests and two probes of an index.
const optOutsOf = `(SELECT json_build_object('words', json_agg(w ORDER BY w.seq),
		'uses', (SELECT json_agg(s) FROM sendonce.sender s WHERE s.brand = n.brand OR s.orphaned))
	FROM sendonce.opt_out_word w WHERE w.digest = ANY(sendonce.number_digests(` + DigestKey + `, n.recipient)) HAVING count(*) > 0)`

// LastPosted selects the id and brand of the last notice that @routes of @brands posted to one of @forms, before @logged_at if that is given.
const LastPosted = `SELECT n.id, n.brand FROM sendonce.entry n
	WHERE n.recipient = ANY(@forms) AND n.route = ANY(@routes) AND n.brand = ANY(@brands) AND (n.message_id IS NOT NULL OR n.twin IS NOT NULL)
		AND coalesce(n.first_post_at, n.created_at) < coalesce(@logged_at::timestamptz + interval '1 second', 'infinity')
	ORDER BY coalesce(n.first_post_at, n.created_at) DESC LIMIT 1`

const addWordsSQL = `INSERT INTO sendonce.opt_out_word
		(digest, at, said, since, logged_at, log_place, stops, pushed, obeyed, yes, general, late, source, brands, senders, route, message_id, author)
	SELECT sendonce.number_digest(` + DigestKey + `, given ->> 'number'), at, said, since, logged_at, log_place, stops, pushed, obeyed, yes, general, late,
		source, coalesce(brands, '{}'), coalesce(senders, '[]'), route, message_id, author
	FROM jsonb_array_elements($1::text::jsonb) AS given, jsonb_populate_record(NULL::sendonce.opt_out_word, given) AS w
	WHERE w.message_id = '' OR NOT EXISTS (SELECT FROM sendonce.opt_out_word stored WHERE stored.message_id = w.message_id AND stored.message_id <> '')`

// QueueWords adds the statement that stores the words, in their order. It passes over a reply's word that is stored already.
func QueueWords(batch *pgx.Batch, words ...optout.PhoneWord) {
	if len(words) > 0 {
		encoded, _ := json.Marshal(words) // Only a year past 9999 fails.
		batch.Queue(addWordsSQL, string(encoded))
	}
}

// queueRefusals adds what the changes have shown of the gateways' own opt-outs.
func queueRefusals(batch *pgx.Batch, calls []*save) {
	for _, call := range calls {
		e := call.entry
		if learnt := e.Unsaved.Learnt; learnt != nil {
			QueueWords(batch, optout.PhoneWord{Number: postgres.Clean(phone.Plain(learnt.Number)), Word: learnt.Word})
		}
		if e.Unsaved.OutlivedRefusal {
			// The time is the first post's, which may be the one that made the message.
			batch.Queue(`DELETE FROM sendonce.opt_out_word WHERE digest = ANY(sendonce.number_digests(`+DigestKey+`, $1)) AND source = 'gateway'
				AND senders -> 0 = $2 AND said < $3 AND $3 <= now() AND ($4 OR NOT late)`, e.To, jsonOf(e.Poster()), e.FirstPost, e.State == notice.Delivered)
		}
	}
}

func jsonOf(sender optout.Sender) string {
	encoded, _ := json.Marshal(sender) // Strings never fail.
	return string(encoded)
}

// The new version fails an attempt that read its notice before this commit, and would begin after it.
// The job is woken in case this process dies before it has closed the notice.
const interruptSQL = `WITH interrupted AS (
		UPDATE sendonce.open SET version = version + 1 WHERE seq = ANY(ARRAY(SELECT seq FROM sendonce.open
			WHERE seq = ANY(ARRAY(SELECT seq FROM sendonce.notice WHERE recipient = ANY($1) AND channel = 'sms')) FOR UPDATE SKIP LOCKED))
		RETURNING seq, job_id, state
	), woken AS (SELECT * FROM interrupted WHERE state = 'pending'), jobs AS (` + runWokenJobs + `)
	SELECT id FROM sendonce.notice WHERE seq = ANY(ARRAY(SELECT seq FROM woken))`

// Interrupt has every open text to those phones read its opt-outs again, once tx has committed. It returns the pending ones.
func Interrupt(ctx context.Context, tx pgx.Tx, numbers []string) ([]string, error) {
	rows, _ := tx.Query(ctx, interruptSQL, phone.Spellings(numbers...))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// stopConcurrency lets the closures of a large import share statements.
const stopConcurrency = 20

// StopOptedOut closes those of the notices that no sender may post, and returns how many.
func (l *Ledger) StopOptedOut(ctx context.Context, ids []string, by string) (int, error) {
	var closed atomic.Int64
	var stops errgroup.Group
	stops.SetLimit(stopConcurrency)
	for _, id := range ids {
		stops.Go(func() error {
			e, err := l.Change(ctx, id, func(e *lifecycle.Entry) error {
				e.StopIfOptedOut(by)
				return nil
			})
			if err == nil && e.Reason == notice.OptedOut {
				closed.Add(1)
			}
			if errors.Is(err, ErrLocked) {
				return nil // Its job will close it.
			}
			return err
		})
	}
	err := stops.Wait()
	return int(closed.Load()), err
}
