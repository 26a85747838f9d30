package customer

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
)

// The most characters that are kept of a reply, and of who sent it.
const (
	maxReplyText = 1600
	maxReplyFrom = 64
)

// Heard is a reply from a webhook or, if it has a time, from the gateway's log.
type Heard struct {
	gateway.Reply
	// LogPlace orders those of a customer's replies to which the log gives the same time.
	LogPlace int
}

func (h Heard) pushed() bool { return h.ReceivedAt.IsZero() }

// understood is a reply with what it asks for. The word counts only if the reading has a keyword.
type understood struct {
	Heard
	reading optout.Reading
	word    optout.Word
}

// A reply that is stored already takes its time from the log, and its number and text from the webhook, as the log may be redacted.
// Where the audience is unsure, a new reply is kept only if it follows a notice, or its number was erased at the customer's wish.
const hearSQL = `INSERT INTO sendonce.reply AS r (id, number, body, keyword, brands, brand, notice_id, received_at, logged_at, log_place, pushed)
	SELECT @id, left(@from, @max_from), left(@text, @max_text), '', @brands::text[], coalesce(answered.brand, @brand), answered.id,
		least(now(), @logged_at::timestamptz + @place::integer * interval '1 microsecond'), @logged_at, @place, @logged_at IS NULL
	FROM (SELECT) one LEFT JOIN (` + ledger.LastPosted + `) answered ON true
	WHERE answered.id IS NOT NULL OR NOT @unsure OR EXISTS (SELECT FROM sendonce.reply WHERE id = @id)
		OR EXISTS (SELECT FROM sendonce.forgotten WHERE digest = sendonce.number_digest(` + ledger.DigestKey + `, @from))
	ON CONFLICT (id) DO UPDATE SET logged_at = coalesce(excluded.logged_at, r.logged_at), log_place = greatest(excluded.log_place, r.log_place),
		number = CASE WHEN excluded.pushed AND r.body IS NOT NULL THEN excluded.number ELSE r.number END,
		body = CASE WHEN excluded.pushed AND r.body IS NOT NULL THEN excluded.body ELSE r.body END
	RETURNING xmax = 0, received_at, pushed`

// eraseForgotten erases replies that were sent before their number was forgotten. The slack allows for a gateway whose clock is ahead.
const eraseForgotten = eraseReplies + `id = ANY($1) AND EXISTS (SELECT FROM sendonce.forgotten f
	WHERE f.digest = sendonce.number_digest(` + ledger.DigestKey + `, number) AND logged_at < f.at + CASE WHEN pushed THEN '0' ELSE interval '5 seconds' END)`

// Hear stores each reply to that account once, applies its keyword in the same commit, and closes the notices that a STOP forbids.
// It skips a reply from the log to a sender that was never ours. A reply by webhook is always kept, as the shop has pointed that webhook at us.
func (s Store) Hear(ctx context.Context, account gateway.Contract, replies ...Heard) error {
	replies, err := s.news(ctx, replies)
	if err != nil || len(replies) == 0 {
		return err
	}
	// Reading long texts and spelling numbers are slow, so they are done before the lock that every other STOP waits for.
	readings, forms := make([]optout.Reading, len(replies)), map[string][]string{}
	for i, reply := range replies {
		if readings[i] = s.Reader.Read(reply.Reply); forms[reply.From] == nil {
			forms[reply.From] = phone.Spellings(reply.From)
		}
	}
	var forgottenUntil time.Time
	if slices.ContainsFunc(replies, func(reply Heard) bool { return !reply.pushed() }) {
		if err := s.pool.QueryRow(ctx, `SELECT max(coalesce(until, now())) FROM sendonce.gap`).Scan(postgres.Instant(&forgottenUntil)); err != nil {
			return err
		}
	}
	_, err = s.change(ctx, "", func(c *change) error {
		var kept []understood
		var ids, fresh []string
		batch := &pgx.Batch{}
		for i, reply := range replies {
			audience, reading := c.uses.Audience(account, reply.Reply), readings[i]
			if len(audience.Uses) == 0 && !reply.pushed() {
				continue
			}
			ids = append(ids, reply.MessageID)
			batch.Queue(hearSQL, hearArgs(reply, forms[reply.From], audience)).Query(func(rows pgx.Rows) error {
				word, inserted := audience.Word(reading), false
				if word.At, word.Said = c.stamp.At, c.stamp.Said; word.Stops {
					word = c.stop(word)
					// A STOP that a rollback forgot is stored again after any renaming since, and would not be inherited.
					if !reply.pushed() && reply.ReceivedAt.Before(forgottenUntil) {
						word.Brands = c.uses.WithHeirs(word.Brands)
					}
				}
				_, err := pgx.ForEachRow(rows, []any{&inserted, &word.Since, &word.Pushed}, func() error {
					if kept = append(kept, understood{reply, reading, word}); inserted {
						fresh = append(fresh, reply.MessageID)
					}
					return nil
				})
				return err
			})
		}
		batch.Queue(eraseForgotten, ids)
		if err := c.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		if err := c.apply(ctx, kept, false); err != nil {
			return err
		}
		return rivertable.AnnounceReplies(ctx, c, fresh)
	})
	return err
}

func hearArgs(reply Heard, forms []string, audience optout.Audience) pgx.NamedArgs {
	routes, brands := []string{}, []string{}
	for _, use := range audience.Uses {
		routes, brands = append(routes, use.Route), append(brands, use.Brand)
	}
	return pgx.NamedArgs{
		"id": reply.MessageID, "from": reply.From, "forms": forms, "text": reply.Text, "routes": routes, "brands": brands,
		"brand": audience.Brand(), "logged_at": postgres.Instant(&reply.ReceivedAt), "place": reply.LogPlace,
		"unsure": audience.Unsure && !reply.pushed(), "max_from": maxReplyFrom, "max_text": maxReplyText,
	}
}

// news returns the replies in a form that can be stored. It drops those that an earlier read of the log has stored, as reads overlap.
func (s Store) news(ctx context.Context, replies []Heard) ([]Heard, error) {
	replies = slices.Clone(replies)
	var logged []string
	for i := range replies {
		reply := &replies[i]
		reply.MessageID, reply.From, reply.Text = postgres.Clean(reply.MessageID), phone.Plain(postgres.Clean(reply.From)), postgres.Clean(reply.Text)
		if !reply.pushed() {
			logged = append(logged, reply.MessageID)
		}
	}
	if len(logged) == 0 {
		return replies, nil
	}
	rows, _ := s.pool.Query(ctx, `SELECT id, log_place FROM sendonce.reply WHERE id = ANY($1) AND logged_at IS NOT NULL`, logged)
	var id string
	var place int
	places := map[string]int{}
	_, err := pgx.ForEachRow(rows, []any{&id, &place}, func() error { places[id] = place; return nil })
	return slices.DeleteFunc(replies, func(reply Heard) bool {
		place, shown := places[reply.MessageID]
		return shown && !reply.pushed() && place >= reply.LogPlace
	}), err
}

// apply stores the words of stored replies, and labels each reply with what it did. A word that is
// stored already keeps its Seq, brands and senders. Its meaning is updated only if again is set, or the reply came by webhook.
func (c *change) apply(ctx context.Context, replies []understood, again bool) error {
	var ids, numbers []string
	for i := range replies {
		replies[i].From = phone.Plain(replies[i].From)
		ids, numbers = append(ids, replies[i].MessageID), append(numbers, replies[i].From)
	}
	batch := &pgx.Batch{}
	for _, reply := range replies {
		if word := reply.word; reply.reading.Keyword != "" {
			word.MessageID = reply.MessageID
			batch.Queue(`UPDATE sendonce.opt_out_word SET stops = $2, obeyed = $3, yes = $4, digest = sendonce.number_digest(`+ledger.DigestKey+`, $5)
				WHERE message_id = $1 AND message_id <> '' AND $6`, word.MessageID, word.Stops, word.Obeyed, word.Yes, reply.From, again || reply.pushed())
			ledger.QueueWords(batch, optout.PhoneWord{Number: reply.From, Word: word})
		}
	}
	batch.Queue(`UPDATE sendonce.opt_out_word w SET logged_at = r.logged_at, log_place = r.log_place FROM sendonce.reply r
		WHERE r.id = ANY($1) AND r.logged_at IS NOT NULL AND w.message_id = r.id AND w.message_id <> ''`, ids)
	if err := c.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	histories, err := c.histories(ctx, numbers...)
	if err != nil {
		return err
	}
	keywords, marks := make([]gateway.Keyword, len(replies)), make([]Mark, len(replies))
	for i, reply := range replies {
		// Even a START can leave the number stopped: its time in the log may show that it came before a STOP that it had lifted.
		if keywords[i], marks[i] = label(reply, histories[i]); len(histories[i].Words) > 0 {
			c.stopped = append(c.stopped, reply.From)
		}
	}
	_, err = c.Exec(ctx, `UPDATE sendonce.reply r SET keyword = l.keyword, mark = l.mark FROM unnest($1::text[], $2::text[], $3::text[]) AS l (id, keyword, mark)
		WHERE r.id = l.id AND (r.keyword, r.mark) <> (l.keyword, l.mark) AND (r.body IS NOT NULL OR l.keyword <> '')`, ids, keywords, marks)
	return err
}

// label returns the keyword and the mark to store on a reply. The keyword is "start" only if the reply has opted the customer in.
func label(reply understood, history optout.History) (gateway.Keyword, Mark) {
	own := slices.IndexFunc(history.Words, func(w optout.Word) bool { return w.MessageID == reply.MessageID })
	switch {
	case own < 0 && reply.reading.PossibleStop:
		return "", PossibleStop
	case own < 0:
		return "", ""
	}
	switch word := history.Words[own]; {
	case word.Stops:
		return gateway.KeywordStop, ""
	case history.Outlives(word):
		return "", StillOptedOut
	case word.Yes && !history.Changed(word, nil):
		return "", ""
	}
	return gateway.KeywordStart, ""
}
