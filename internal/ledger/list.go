package ledger

import (
	"context"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
)

// MaxPage is the most notices that one List returns.
const MaxPage = 1000

// ErrBadCursor means that a cursor did not come from List.
var ErrBadCursor = errors.New("the cursor is not one that a list gave")

// Page is one part of a list. NextCursor is empty on the last.
type Page struct {
	Notices    []Record
	NextCursor string
}

// List returns up to limit notices, without history: in order of id for a prefix, else newest first.
func (l *Ledger) List(ctx context.Context, filter Filter, limit int, cursor string) (Page, error) {
	return l.list(ctx, filter, limit, cursor, false)
}

// ListBefore returns the notices that come just before a cursor, in the order of List.
// Its NextCursor is for another ListBefore, and is empty once the start of the list is reached.
func (l *Ledger) ListBefore(ctx context.Context, filter Filter, limit int, cursor string) (Page, error) {
	page, err := l.list(ctx, filter, limit, cursor, true)
	slices.Reverse(page.Notices)
	return page, err
}

func (l *Ledger) list(ctx context.Context, filter Filter, limit int, cursor string, backwards bool) (Page, error) {
	limit = min(max(limit, 1), MaxPage)
	conditions, args := filter.conditions()
	args["limit"] = limit + 1
	key, position, descending := `n.seq`, `@after_seq`, !backwards
	if filter.Prefix != "" {
		key, position, descending = `n.id`, `@after_id`, backwards
	}
	first, beyond := ` ORDER BY `+key+` LIMIT @limit`, ` AND `+key+` > `+position
	if descending {
		first, beyond = ` ORDER BY `+key+` DESC LIMIT @limit`, ` AND `+key+` < `+position
	}
	if cursor == "" {
		beyond = ""
	} else {
		seq, id, err := readCursor(cursor)
		if err != nil {
			return Page{}, err
		}
		args["after_seq"], args["after_id"] = seq, id
	}
	for i, condition := range conditions {
		conditions[i] = `(SELECT * FROM sendonce.notice n WHERE ` + condition + beyond + first + `)`
	}
	rows, _ := l.pool.Query(ctx, `SELECT `+recordColumns+`, '' FROM (`+strings.Join(conditions, " UNION ALL ")+`) n`+first, args)
	records, err := pgx.CollectRows(rows, l.scanRecord)
	if err != nil || len(records) <= limit {
		return Page{Notices: records}, err
	}
	return Page{Notices: records[:limit], NextCursor: records[limit-1].Cursor()}, nil
}

// Cursor is the notice's place in any list.
func (r Record) Cursor() string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(r.seq, 10) + " " + r.ID))
}

func readCursor(cursor string) (int64, string, error) {
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	number, id, _ := strings.Cut(string(decoded), " ")
	seq, parseErr := strconv.ParseInt(number, 10, 64)
	if decodeErr != nil || parseErr != nil || id == "" || !postgres.Storable(id) {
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
func (l *Ledger) Count(ctx context.Context, filter Filter) (int64, error) {
	total, err := l.total(ctx, filter, math.MaxInt64)
	return total.Count, err
}

// Total is how many notices meet a filter.
type Total struct {
	Count int64
	// AtLeast is set if the counting stopped early.
	AtLeast bool
}

// maxCounted bounds the rows of one state that Total reads.
const maxCounted = 20_000

// Total is Count at a cost that does not grow with the past. It is exact for all that Status counts.
func (l *Ledger) Total(ctx context.Context, filter Filter) (Total, error) {
	return l.total(ctx, filter, maxCounted)
}

func (l *Ledger) total(ctx context.Context, filter Filter, most int64) (Total, error) {
	conditions, args := filter.conditions()
	states := filter.states()
	byState := !filter.keyed() && conditions[0] != "false"
	onlyUntold := !filter.UntoldSince.IsZero()
	tallied := byState && !onlyUntold && len(filter.Brands) == 0 && filter.Since.IsZero() && filter.Until.IsZero()
	args["most"], args["any_reason"] = most, filter.Reason == "" && !filter.NoReason
	for i, condition := range conditions {
		switch from := ` FROM sendonce.notice n WHERE ` + condition; {
		case tallied && states[i].Closed():
			conditions[i] = `SELECT coalesce(sum(notices), 0), false FROM sendonce.tally
				WHERE state = '` + string(states[i]) + `' AND (@any_reason OR reason = @reason)`
		case byState && (onlyUntold || !states[i].Closed()):
			conditions[i] = `SELECT count(*), false` + from
		default:
			conditions[i] = `SELECT count(*), count(*) = @most FROM (SELECT` + from + ` LIMIT @most) counted`
		}
	}
	rows, _ := l.pool.Query(ctx, `SELECT sum(notices)::bigint, bool_or(cut) FROM (`+strings.Join(conditions, " UNION ALL ")+`) parts (notices, cut)`, args)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[Total])
}

// Recipients returns those of the numbers that some notice is to.
func (l *Ledger) Recipients(ctx context.Context, numbers []string) ([]string, error) {
	rows, _ := l.pool.Query(ctx, `SELECT number FROM unnest($1::text[]) AS number,
		LATERAL (SELECT FROM sendonce.notice WHERE recipient = number LIMIT 1) found ORDER BY number`, numbers)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
