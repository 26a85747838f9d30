package customer

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/postgres"
)

// This file finishes the migration of opt-outs that name no sender. SQL alone cannot, because the senders are in the settings.

const bindSQL = `
	INSERT INTO sendonce.sender (brand, route, gateway, account, "from", service, orphaned)
	SELECT brand, '', '', '', '', '', true FROM (
		SELECT unnest(brands) FROM sendonce.opt_out_word WHERE unbound UNION SELECT unnest(brands) FROM sendonce.reply WHERE unread
		EXCEPT SELECT brand COLLATE "default" FROM sendonce.sender) lost (brand);
	UPDATE sendonce.opt_out_word w SET unbound = false, senders = (
		SELECT coalesce(jsonb_agg(DISTINCT to_jsonb(s) - '{brand,route,retired,orphaned}'::text[]), '[]') FROM sendonce.sender s
		WHERE NOT (s.retired OR s.orphaned) AND CASE w.source WHEN 'reply' THEN s.brand = ANY(w.brands) WHEN 'gateway' THEN s.route = w.route END)
	WHERE unbound`

// rereadBatch keeps a customer's new reply from waiting long.
const rereadBatch = 1000

// bindStored gives each opt-out that names no sender the present senders of its brand or route. It then reads the stored replies again.
func (s Store) bindStored(ctx context.Context) error {
	_, err := s.change(ctx, "", func(c *change) error {
		_, err := c.Exec(ctx, bindSQL)
		return err
	})
	for read := rereadBatch; err == nil && read == rereadBatch; {
		_, err = s.change(ctx, "", func(c *change) (err error) {
			read, err = s.reread(ctx, c)
			return err
		})
	}
	return err
}

func (s Store) reread(ctx context.Context, c *change) (int, error) {
	// A reply that waited for a lost key kept its number through an erasure.
	rows, _ := c.Query(ctx, `WITH was AS (SELECT * FROM sendonce.reply WHERE unread ORDER BY seq LIMIT $1), done AS (
			UPDATE sendonce.reply r SET unread = false, number = CASE WHEN r.body IS NOT NULL THEN r.number END FROM was WHERE r.id = was.id)
		SELECT id, number, body, keyword, brands, received_at, logged_at, coalesce(log_place, 0), pushed FROM was ORDER BY received_at, seq`, rereadBatch)
	var replies []understood
	var reply gateway.Reply
	var keyword gateway.Keyword
	var brands []string
	var at time.Time
	var place int
	var pushed bool
	_, err := pgx.ForEachRow(rows, []any{
		&reply.MessageID, postgres.Text(&reply.From), postgres.Text(&reply.Text), &keyword, &brands, &at, postgres.Instant(&reply.ReceivedAt), &place, &pushed,
	}, func() error {
		reading := s.Reader.Read(reply)
		if reading.Keyword == "" && keyword != "" {
			// The gateway knew the word, or it has been erased.
			reading = optout.Reading{Keyword: keyword, Obeyed: true}
		}
		word := optout.Word{Source: optout.ByReply, Stops: reading.Keyword == gateway.KeywordStop, Obeyed: reading.Obeyed, Yes: reading.Yes, Brands: brands}
		if word.Stops {
			word.Senders = c.uses.Senders(func(u optout.Use) bool { return u.Current() && slices.Contains(brands, u.Brand) })
		}
		word.At, word.Said, word.Since, word.Pushed = c.stamp.At, at, at, pushed
		if reply.From != "" {
			replies = append(replies, understood{Heard{Reply: reply, LogPlace: place}, reading, word})
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return int(rows.CommandTag().RowsAffected()), c.apply(ctx, replies, true)
}
