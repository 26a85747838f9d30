package customer

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
)

// ErrNoReply means that no reply has that id.
var ErrNoReply = errors.New("no reply has that id")

// Mark is on a reply that a person should read.
type Mark string

// The marks.
const (
	// PossibleStop opted nobody out, but holds words that might mean that.
	PossibleStop Mark = "possible_stop"
	// StillOptedOut asked for texts, and an opt-out stands all the same.
	StillOptedOut Mark = "still_opted_out"
)

// Marks lists them all.
func Marks() []Mark { return []Mark{PossibleStop, StillOptedOut} }

// Reply is a text from a customer. Anyone can send one, so its text must only ever be shown as text.
type Reply struct {
	ID         string          `json:"id" doc:"The gateway's message id."`
	From       string          `json:"from" doc:"Empty once the reply has been erased."`
	Text       string          `json:"text" doc:"At most 1,600 characters, as the customer wrote them. Empty once the reply has been erased."`
	Brand      string          `json:"brand"`
	ReceivedAt time.Time       `json:"received_at"`
	NoticeID   string          `json:"notice_id" doc:"The last notice that this sender had posted to the number. Empty if there was none."`
	Keyword    gateway.Keyword `json:"keyword,omitempty" enum:"stop,start" doc:"Present if the reply opted out, or in again."`
	Mark       Mark            `json:"mark,omitempty" enum:"possible_stop,still_opted_out" doc:"Present if a person should read it: it might be a STOP, or it asked for texts and an opt-out still stands."`
	Erased     bool            `json:"erased,omitempty"`
	// Pushed is set if it came by webhook.
	Pushed bool `json:"-"`
	seq    int64
}

const replyColumns = `id, CASE WHEN body IS NOT NULL THEN number END, body, brand, received_at, notice_id, keyword, mark, body IS NULL, pushed, seq`

func scanReply(row pgx.CollectableRow) (r Reply, err error) {
	err = row.Scan(&r.ID, postgres.Text(&r.From), postgres.Text(&r.Text), &r.Brand, &r.ReceivedAt, postgres.Text(&r.NoticeID), &r.Keyword, &r.Mark, &r.Erased, &r.Pushed, &r.seq)
	r.ReceivedAt = r.ReceivedAt.UTC()
	return r, err
}

// Reply reads one reply, or returns ErrNoReply.
func (s Store) Reply(ctx context.Context, id string) (Reply, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+replyColumns+` FROM sendonce.reply WHERE id = $1`, postgres.Clean(id))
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
	Mark      Mark
}

// ReplyPage is one part of a list. NextCursor is empty on the last.
type ReplyPage struct {
	Replies    []Reply
	NextCursor string
}

// Replies returns up to limit replies, newest first.
func (s Store) Replies(ctx context.Context, filter ReplyFilter, limit int, cursor string) (ReplyPage, error) {
	limit = min(max(limit, 1), readback.MaxPage)
	args := pgx.NamedArgs{"brands": filter.Brands, "since": filter.Since, "notices": filter.NoticeIDs, "mark": filter.Mark, "limit": limit + 1}
	if cursor != "" {
		var micros, seq int64
		decoded, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
		if _, err := fmt.Sscanf(string(decoded), "reply %d %d", &micros, &seq); err != nil || decodeErr != nil || micros < 0 {
			return ReplyPage{}, readback.ErrBadCursor
		}
		args["at"], args["seq"] = time.UnixMicro(micros), seq
	}
	if !postgres.Storable(filter.From + strings.Join(filter.Brands, "") + strings.Join(filter.NoticeIDs, "")) {
		return ReplyPage{Replies: []Reply{}}, nil
	}
	if filter.From != "" {
		args["from"] = phone.Spellings(filter.From)
	}
	where := postgres.Conjunction{`true`}
	where.Add(filter.From != "", `number = ANY(@from) AND body IS NOT NULL`)
	// Only under a plain equality does reply_by_brand give its rows in order.
	where.Add(len(filter.Brands) == 1, `brand = (@brands::text[])[1]`)
	where.Add(len(filter.Brands) > 1, `brand = ANY(@brands)`)
	where.Add(!filter.Since.IsZero(), `received_at >= @since`)
	where.Add(len(filter.NoticeIDs) > 0, `notice_id = ANY(@notices)`)
	where.Add(filter.Mark != "", `mark = @mark AND mark <> ''`)
	where.Add(cursor != "", `(received_at, seq) < (@at, @seq)`)
	rows, _ := s.pool.Query(ctx, `SELECT `+replyColumns+` FROM sendonce.reply WHERE `+where.String()+` ORDER BY received_at DESC, seq DESC LIMIT @limit`, args)
	replies, err := pgx.CollectRows(rows, scanReply)
	if err != nil || len(replies) <= limit {
		return ReplyPage{Replies: replies}, err
	}
	last := replies[limit-1]
	next := fmt.Appendf(nil, "reply %d %d", last.ReceivedAt.UnixMicro(), last.seq)
	return ReplyPage{Replies: replies[:limit], NextCursor: base64.RawURLEncoding.EncodeToString(next)}, nil
}

// Repliers returns those of the E.164 numbers that have sent a reply which is not yet erased.
func (s Store) Repliers(ctx context.Context, numbers []string) ([]string, error) {
	var owners, forms []string
	for _, number := range numbers {
		for _, form := range phone.Spellings(number) {
			owners, forms = append(owners, number), append(forms, form)
		}
	}
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT owner FROM unnest($1::text[], $2::text[]) AS given (owner, form),
		LATERAL (SELECT FROM sendonce.reply WHERE number = form AND body IS NOT NULL LIMIT 1) found ORDER BY owner`, owners, forms)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// A reply with a keyword that is still marked unread may never have been applied. It keeps its number, hidden, until reread has applied it.
const eraseReplies = `UPDATE sendonce.reply SET body = NULL, mark = '', number = CASE WHEN unread AND keyword <> '' THEN number END WHERE body IS NOT NULL AND `

// EraseOldReplies takes the number and text from up to limit replies that came longer ago than retain. Opt-outs stay.
// It also drops the digests of numbers that were forgotten before then, as any reply that they cover is old enough to be erased here.
func (s Store) EraseOldReplies(ctx context.Context, retain time.Duration, limit int) (int, error) {
	tag, err := s.pool.Exec(ctx, `WITH lapsed AS (DELETE FROM sendonce.forgotten WHERE at < now() - $1::interval) `+eraseReplies+`id = ANY(ARRAY(
		SELECT id FROM sendonce.reply WHERE received_at < now() - $1::interval AND body IS NOT NULL ORDER BY received_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, retain, limit)
	return int(tag.RowsAffected()), err
}
