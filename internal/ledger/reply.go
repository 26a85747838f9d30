package ledger

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
)

// ErrNoReply means that no reply has that id.
var ErrNoReply = errors.New("no reply has that id")

// Reply is a text from a customer. Anyone can send one, so its text must only ever be shown as text.
type Reply struct {
	ID         string          `json:"id" doc:"The gateway's message id."`
	From       string          `json:"from" doc:"Empty once the reply has been erased."`
	Text       string          `json:"text" doc:"At most 1,600 characters, as the customer wrote them. Empty once the reply has been erased."`
	Brand      string          `json:"brand"`
	ReceivedAt time.Time       `json:"received_at"`
	NoticeID   string          `json:"notice_id" doc:"The last notice that this sender had posted to the number. Empty if there was none."`
	Keyword    gateway.Keyword `json:"keyword,omitempty" enum:"stop,start" doc:"Present if the reply opted out, or in again."`
	Erased     bool            `json:"erased,omitempty"`
	// Pushed is set if it came by webhook.
	Pushed bool `json:"-"`
	seq    int64
}

const replyColumns = `id, CASE WHEN body IS NOT NULL THEN number END, body, brand, received_at, notice_id, keyword, body IS NULL, pushed, seq`

func scanReply(row pgx.CollectableRow) (r Reply, err error) {
	err = row.Scan(&r.ID, text(&r.From), text(&r.Text), &r.Brand, &r.ReceivedAt, text(&r.NoticeID), &r.Keyword, &r.Erased, &r.Pushed, &r.seq)
	r.ReceivedAt = r.ReceivedAt.UTC()
	return r, err
}

// Reply reads one reply, or returns ErrNoReply.
func (l *Ledger) Reply(ctx context.Context, id string) (Reply, error) {
	rows, _ := l.pool.Query(ctx, `SELECT `+replyColumns+` FROM sendonce.reply WHERE id = $1`, clean(id))
	reply, err := pgx.CollectOneRow(rows, scanReply)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNoReply
	}
	return reply, err
}

// ReplyFilter chooses replies. A zero field matches all.
type ReplyFilter struct {
	// From is in E.164, and matches the number's other forms too.
	From      string
	Brands    []string
	Since     time.Time
	NoticeIDs []string
}

// ReplyPage is one part of a list. NextCursor is empty on the last.
type ReplyPage struct {
	Replies    []Reply
	NextCursor string
}

// Replies returns up to limit replies, newest first.
func (l *Ledger) Replies(ctx context.Context, filter ReplyFilter, limit int, cursor string) (ReplyPage, error) {
	limit = min(max(limit, 1), MaxPage)
	args := pgx.NamedArgs{"brands": filter.Brands, "since": filter.Since, "notices": filter.NoticeIDs, "limit": limit + 1}
	if cursor != "" {
		var micros, seq int64
		decoded, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
		if _, err := fmt.Sscanf(string(decoded), "reply %d %d", &micros, &seq); err != nil || decodeErr != nil || micros < 0 {
			return ReplyPage{}, ErrBadCursor
		}
		args["at"], args["seq"] = time.UnixMicro(micros), seq
	}
	if !storable(filter.From + strings.Join(filter.Brands, "") + strings.Join(filter.NoticeIDs, "")) {
		return ReplyPage{Replies: []Reply{}}, nil
	}
	if filter.From != "" {
		args["from"] = spellings(filter.From)
	}
	where := conjunction{`true`}
	where.add(filter.From != "", `number = ANY(@from) AND body IS NOT NULL`)
	// Only under a plain equality does reply_by_brand give its rows in order.
	where.add(len(filter.Brands) == 1, `brand = (@brands::text[])[1]`)
	where.add(len(filter.Brands) > 1, `brand = ANY(@brands)`)
	where.add(!filter.Since.IsZero(), `received_at >= @since`)
	where.add(len(filter.NoticeIDs) > 0, `notice_id = ANY(@notices)`)
	where.add(cursor != "", `(received_at, seq) < (@at, @seq)`)
	rows, _ := l.pool.Query(ctx, `SELECT `+replyColumns+` FROM sendonce.reply WHERE `+where.String()+` ORDER BY received_at DESC, seq DESC LIMIT @limit`, args)
	replies, err := pgx.CollectRows(rows, scanReply)
	if err != nil || len(replies) <= limit {
		return ReplyPage{Replies: replies}, err
	}
	last := replies[limit-1]
	next := fmt.Appendf(nil, "reply %d %d", last.ReceivedAt.UnixMicro(), last.seq)
	return ReplyPage{Replies: replies[:limit], NextCursor: base64.RawURLEncoding.EncodeToString(next)}, nil
}

// A STOP that waits for a lost key keeps its number, unseen, until it has been applied.
const eraseReplies = `UPDATE sendonce.reply SET body = NULL, number = CASE WHEN unapplied THEN number END WHERE body IS NOT NULL AND `

// EraseOldReplies takes the number and text from up to limit replies that came longer ago than retain. Opt-outs stay.
func (l *Ledger) EraseOldReplies(ctx context.Context, retain time.Duration, limit int) (int, error) {
	tag, err := l.pool.Exec(ctx, eraseReplies+`id = ANY(ARRAY(SELECT id FROM sendonce.reply
		WHERE received_at < now() - $1::interval AND body IS NOT NULL ORDER BY received_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, retain, limit)
	return int(tag.RowsAffected()), err
}

// ForgetReplies takes the number and text from every reply of those numbers, in any of their forms. Opt-outs stay.
func (l *Ledger) ForgetReplies(ctx context.Context, numbers ...string) (erased int, err error) {
	batch := durably()
	batch.Queue(`WITH erased AS (`+eraseReplies+`number = ANY($1) RETURNING 1) SELECT count(*) FROM erased`, spellings(numbers...)).
		QueryRow(func(row pgx.Row) error { return row.Scan(&erased) })
	if err := l.send(ctx, batch); err != nil {
		return 0, err
	}
	return erased, nil
}
