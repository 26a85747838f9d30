package ledger

import (
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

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

// optOutsOf is the optout.History of a notice n. For most it is NULL.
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

// QueueWords adds the statement that stores the words, in their order and under their plain numbers. It passes over a reply's word that is stored already.
func QueueWords(batch *pgx.Batch, words ...optout.PhoneWord) {
	if len(words) > 0 {
		words = slices.Clone(words)
		for i := range words {
			words[i].Number = phone.Plain(words[i].Number)
		}
		encoded, _ := json.Marshal(words) // Only a year past 9999 fails.
		batch.Queue(addWordsSQL, string(encoded))
	}
}

// queueRefusals adds what the changes have shown of the gateways' own opt-outs.
func queueRefusals(batch *pgx.Batch, calls []*save) {
	for _, call := range calls {
		e := call.entry
		if learnt := e.Unsaved.Learnt; learnt != nil {
			QueueWords(batch, optout.PhoneWord{Number: postgres.Clean(learnt.Number), Word: learnt.Word})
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
