package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

// The replies' webhooks have a kind and a queue of their own, which no replica works unless it has asked for them.
const (
	ReplyWebhookKind  = "reply_webhook"
	ReplyWebhookQueue = "reply_webhook"
)

// FeatureReplyWebhooks makes each new reply write a webhook job in its own commit.
const FeatureReplyWebhooks Feature = "reply_webhooks"

// The most characters that are kept of a reply, and of who sent it.
const (
	maxReplyText = 1600
	maxReplyFrom = 64
)

// Heard is a reply to one of our senders. It belongs to the brand whose notice it follows, or else to the first.
// Where the audience is unsure, it is kept only if it follows a notice.
type Heard struct {
	gateway.Reply
	routing.Audience
	// LogPlace orders those of a customer's replies to which the gateway's log gives the same time.
	LogPlace int
}

const hearSQL = `WITH heard AS (
		INSERT INTO sendonce.reply (id, number, body, keyword, brands, brand, notice_id, received_at, logged_at, log_place, pushed, unapplied)
		SELECT @id, left(@from, @max_from), left(@text, @max_text), @keyword::text, @brands::text[], coalesce(answered.brand, (@brands::text[])[1]), answered.id,
			least(now(), @logged_at::timestamptz + @place::integer * interval '1 microsecond'), @logged_at, @place, @logged_at IS NULL, @keyword <> ''
		FROM (SELECT) one LEFT JOIN (
			SELECT n.id, ` + brandOf + ` AS brand FROM sendonce.notice n
			WHERE n.recipient = ANY(@forms) AND coalesce(n.route, 'default') = ANY(@routes) AND ` + brandOf + ` = ANY(@brands)
				AND (n.message_id IS NOT NULL OR cardinality(n.doubts) > 0)
				AND coalesce(n.first_post_at, n.created_at) < coalesce(@logged_at::timestamptz + interval '1 second', 'infinity')
			ORDER BY coalesce(n.first_post_at, n.created_at) DESC LIMIT 1) answered ON true
		WHERE answered.id IS NOT NULL OR NOT @unsure
		ON CONFLICT DO NOTHING RETURNING id
	) ` + announceHeard

// The log corrects only a keyword, whose order matters. Two sets of credentials may each bring it for their own brands.
const correctSQL = `UPDATE sendonce.reply SET logged_at = @logged_at, log_place = @place, unapplied = true,
		brands = CASE WHEN @unsure THEN brands ELSE ARRAY(SELECT DISTINCT unnest(brands || @brands::text[])) END
	WHERE id = @id AND keyword <> '' AND number IS NOT NULL AND (logged_at IS NULL OR log_place < @place OR NOT (@unsure OR brands @> @brands))`

// A webhook that comes after the log may know more: a keyword that the shop has added, or what the log hides.
const completeSQL = `UPDATE sendonce.reply SET keyword = @keyword, number = left(@from, @max_from), body = left(@text, @max_text), unapplied = true
	WHERE id = @id AND NOT pushed AND body IS NOT NULL AND @keyword <> '' AND (keyword = '' OR number <> @from)`

// Against an operator's word a reply counts from its arrival. The log's time may be up to a second short, and
// what that leaves open goes to the STOP.
const applySQL = `WITH due AS (
		UPDATE sendonce.reply r SET unapplied = false, number = CASE WHEN r.body IS NOT NULL THEN r.number END
		FROM (SELECT id, number FROM sendonce.reply WHERE unapplied AND ` + soundKey + ` IS NOT NULL FOR UPDATE SKIP LOCKED) was WHERE r.id = was.id
		RETURNING r.id, was.number, r.keyword = 'stop' AS stops, r.brands, r.received_at, r.logged_at, r.log_place, r.pushed
	), applied AS (
		INSERT INTO sendonce.opt_out (digest, brand, stops, message_id, source, logged_at, log_place, pushed, since, at)
		SELECT sendonce.number_digest(` + soundKey + `, number), unnest(brands), stops, id, 'reply', logged_at, log_place, pushed, received_at,
			CASE WHEN NOT stops THEN least(received_at, logged_at + interval '1 second')
				WHEN pushed THEN received_at ELSE least(now(), logged_at + interval '1 second') END
		FROM due
		ON CONFLICT (digest, brand, stops, route, message_id) DO UPDATE
		SET logged_at = excluded.logged_at, log_place = excluded.log_place, at = least(opt_out.at, excluded.at)
	)
	SELECT DISTINCT number FROM due`

// Hear stores each reply once, applies its keyword in the same commit, and closes the notices that a STOP forbids.
// It also applies the keywords that came while the key to the opt-outs was lost.
func (l *Ledger) Hear(ctx context.Context, replies ...Heard) error {
	// Writers that take the same rows in the same order do not deadlock.
	replies = slices.SortedFunc(slices.Values(replies), func(a, b Heard) int { return strings.Compare(a.MessageID, b.MessageID) })
	batch := changingOptOuts()
	for _, reply := range replies {
		from := clean(reply.From)
		args := pgx.NamedArgs{
			"id": clean(reply.MessageID), "from": from, "forms": spellings(from), "text": clean(reply.Text), "keyword": lifecycle.ReadKeyword(reply.Reply),
			"routes": reply.Routes, "brands": reply.Brands, "logged_at": nullable(reply.ReceivedAt), "place": reply.LogPlace,
			"unsure": reply.Unsure, "max_from": maxReplyFrom, "max_text": maxReplyText,
		}
		batch.Queue(hearSQL, args)
		if reply.ReceivedAt.IsZero() {
			batch.Queue(completeSQL, args)
		} else {
			batch.Queue(correctSQL, args)
		}
	}
	var numbers []string
	batch.Queue(applySQL).Query(func(rows pgx.Rows) (err error) {
		numbers, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	_, err := l.changeOptOuts(ctx, batch, &numbers, "")
	return err
}

// HearLogged is Hear for a read of the gateway's log, most of which has been heard before.
func (l *Ledger) HearLogged(ctx context.Context, replies []Heard) error {
	if len(replies) == 0 {
		return nil
	}
	ids := make([]string, len(replies))
	for i, reply := range replies {
		ids[i] = clean(reply.MessageID)
	}
	rows, _ := l.pool.Query(ctx, `SELECT id FROM sendonce.reply WHERE id = ANY($1) AND keyword = ''`, ids)
	var id string
	settled := map[string]bool{}
	if _, err := pgx.ForEachRow(rows, []any{&id}, func() error { settled[id] = true; return nil }); err != nil {
		return err
	}
	return l.Hear(ctx, slices.DeleteFunc(slices.Clone(replies), func(reply Heard) bool { return settled[reply.MessageID] })...)
}
