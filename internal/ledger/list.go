package ledger

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/notice"
)

// MaxPage is the most notices that one List returns.
const MaxPage = 1000

// ErrBadCursor means that a cursor did not come from List.
var ErrBadCursor = errors.New("the cursor is not one that a list gave")

// Filter selects the notices that meet all of its non-zero fields.
type Filter struct {
	IDs    []string
	Prefix string
	State  notice.State
	Reason notice.Reason
	// To is in E.164.
	To string
	// Since and Until bound the time of arrival.
	Since time.Time
	Until time.Time
}

// Page is one part of a list. NextCursor is empty on the last.
type Page struct {
	Notices    []Record
	NextCursor string
}

func (f Filter) where() (string, pgx.NamedArgs) {
	conditions := []string{"true"}
	add := func(used bool, condition string) {
		if used {
			conditions = append(conditions, condition)
		}
	}
	ids := slices.DeleteFunc(slices.Clone(f.IDs), func(id string) bool { return !storable(id) })
	args := pgx.NamedArgs{"ids": ids, "prefix": f.Prefix, "state": f.State, "reason": f.Reason, "to": f.To, "since": f.Since, "until": f.Until}
	if !storable(f.Prefix + string(f.State) + string(f.Reason) + f.To) {
		return "false", args
	}
	add(len(f.IDs) > 0, `n.id = ANY(@ids)`)
	// No id holds a character above the tilde.
	add(f.Prefix != "", `n.id >= @prefix AND n.id < (@prefix || chr(127))`)
	add(f.State != "", `n.state = @state`)
	add(f.Reason != "", `n.state IN ('pending', 'unconfirmed', 'undelivered', 'not_sent') AND `+shownReason+` = @reason`)
	add(f.To != "", `n.recipient = @to`)
	add(!f.Since.IsZero(), `n.created_at >= @since`)
	add(!f.Until.IsZero(), `n.created_at < @until`)
	return strings.Join(conditions, " AND "), args
}

// List returns up to limit notices, without history: in order of id for a prefix, else newest first.
func (l *Ledger) List(ctx context.Context, filter Filter, limit int, cursor string) (Page, error) {
	limit = min(max(limit, 1), MaxPage)
	where, args := filter.where()
	args["limit"], args["states"] = limit+1, notice.States()
	order, after := `n.seq DESC`, ` AND n.seq < @after_seq`
	if filter.Prefix != "" {
		order, after = `n.id`, ` AND n.id > @after_id`
	}
	if cursor != "" {
		seq, id, err := readCursor(cursor)
		if err != nil {
			return Page{}, err
		}
		where, args["after_seq"], args["after_id"] = where+after, seq, id
	}
	from := `sendonce.notice n WHERE ` + where
	if len(filter.IDs) == 0 && filter.Prefix == "" && filter.To == "" && filter.State == "" {
		// The index is by state first, so take the newest of each state and merge them.
		if filter.Reason != "" {
			args["states"] = []notice.State{notice.Pending, notice.Unconfirmed, notice.Undelivered, notice.NotSent}
		}
		from = `unnest(@states::text[]) AS each (state),
			LATERAL (SELECT * FROM ` + from + ` AND n.state = each.state ORDER BY n.seq DESC LIMIT @limit) n`
	}
	rows, _ := l.pool.Query(ctx, `SELECT `+recordColumns+`, '' FROM `+from+` ORDER BY `+order+` LIMIT @limit`, args)
	records, err := pgx.CollectRows(rows, l.scanRecord)
	if err != nil || len(records) <= limit {
		return Page{Notices: records}, err
	}
	last := records[limit-1]
	next := base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(last.seq, 10) + " " + last.ID))
	return Page{Notices: records[:limit], NextCursor: next}, nil
}

func readCursor(cursor string) (int64, string, error) {
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	number, id, _ := strings.Cut(string(decoded), " ")
	seq, parseErr := strconv.ParseInt(number, 10, 64)
	if decodeErr != nil || parseErr != nil || id == "" || !storable(id) {
		return 0, "", ErrBadCursor
	}
	return seq, id, nil
}

// EachPage calls visit with every notice that meets the filter, a page at a time.
func (l *Ledger) EachPage(ctx context.Context, filter Filter, visit func([]Record) error) error {
	for cursor := ""; ; {
		page, err := l.List(ctx, filter, MaxPage, cursor)
		if err != nil {
			return err
		}
		if err := visit(page.Notices); err != nil || page.NextCursor == "" {
			return err
		}
		cursor = page.NextCursor
	}
}

// Count returns how many notices meet the filter.
func (l *Ledger) Count(ctx context.Context, filter Filter) (count int64, err error) {
	where, args := filter.where()
	err = l.pool.QueryRow(ctx, `SELECT count(*) FROM sendonce.notice n WHERE `+where, args).Scan(&count)
	return count, err
}
