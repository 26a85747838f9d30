package readback

import (
	"context"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/ledger"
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
func (rd Reader) List(ctx context.Context, filter Filter, limit int, cursor string) (Page, error) {
	return rd.list(ctx, filter, limit, cursor, false)
}

// ListBefore returns the notices that come just before a cursor, in the order of List.
// Its NextCursor is for another ListBefore, and is empty once the start of the list is reached.
func (rd Reader) ListBefore(ctx context.Context, filter Filter, limit int, cursor string) (Page, error) {
	page, err := rd.list(ctx, filter, limit, cursor, true)
	slices.Reverse(page.Notices)
	return page, err
}

// planForFilter plans for the values given, as the best index depends on them.
const planForFilter = `set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true)`

func (rd Reader) list(ctx context.Context, filter Filter, limit int, cursor string, backwards bool) (Page, error) {
	limit = min(max(limit, 1), MaxPage)
	parts, args := filter.parts()
	args["limit"] = limit + 1
	position, descending := `@after_seq`, !backwards
	if filter.Prefix != "" {
		position, descending = `@after_id`, backwards
	}
	first, beyond := ` ORDER BY rank LIMIT @limit`, ` > `+position
	if descending {
		first, beyond = ` ORDER BY rank DESC LIMIT @limit`, ` < `+position
	}
	if cursor != "" {
		seq, id, err := readCursor(cursor)
		if err != nil {
			return Page{}, err
		}
		args["after_seq"], args["after_id"] = seq, id
	}
	queries := make([]string, len(parts))
	for i, part := range parts {
		place := part.seq
		if filter.Prefix != "" {
			place = `n.id`
		}
		if cursor != "" {
			part.where += ` AND ` + place + beyond
		}
		queries[i] = `(SELECT n.seq, ` + place + ` AS rank FROM ` + part.from + ` WHERE ` + part.where + first + `)`
	}
	var records []Record
	batch := &pgx.Batch{}
	batch.Queue(`SELECT ` + planForFilter)
	rd.queueRecords(batch, &records, false, ledger.AtSeqs(`SELECT seq FROM (`+strings.Join(queries, " UNION ALL ")+`) parts`+first), args)
	err := rd.pool.SendBatch(ctx, batch).Close()
	if err != nil || len(records) <= limit {
		return Page{Notices: records}, err
	}
	return Page{Notices: records[:limit], NextCursor: records[limit-1].Cursor()}, nil
}

// Cursor is the notice's place in any list.
func (r Record) Cursor() string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(r.Entry.Seq, 10) + " " + r.ID))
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
func (rd Reader) EachPage(ctx context.Context, filter Filter, visit func([]Record) error) error {
	for cursor := ""; ; {
		page, err := rd.List(ctx, filter, MaxPage, cursor)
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
func (rd Reader) Count(ctx context.Context, filter Filter) (int64, error) {
	total, err := rd.total(ctx, filter, math.MaxInt64)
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

// Total is Count at a cost that does not grow with the past. It is exact for all that report.Status counts.
func (rd Reader) Total(ctx context.Context, filter Filter) (Total, error) {
	return rd.total(ctx, filter, maxCounted)
}

func (rd Reader) total(ctx context.Context, filter Filter, most int64) (Total, error) {
	parts, args := filter.parts()
	args["most"], args["any_reason"] = most, filter.Reason == "" && !filter.NoReason
	var counts []string
	totaled := parts[len(parts)-1].states
	if args["totaled"] = totaled; totaled != nil {
		counts = append(counts, `SELECT coalesce(sum(notices), 0), false FROM sendonce.total_by_period WHERE state = ANY(@totaled::text[]) AND (@any_reason OR reason = @reason)`)
	}
	for _, part := range parts {
		switch from := ` FROM ` + part.from + ` WHERE ` + part.where; {
		case part.bounded:
			counts = append(counts, `SELECT count(*), false`+from)
		case totaled == nil:
			counts = append(counts, `SELECT count(*), count(*) = @most FROM (SELECT`+from+` LIMIT @most) counted`)
		}
	}
	total, err := postgres.Collect(ctx, rd.pool, planForFilter, pgx.RowToStructByPos[Total],
		`SELECT sum(notices)::bigint, bool_or(cut) FROM (`+strings.Join(counts, " UNION ALL ")+`) parts (notices, cut)`, args)
	if err != nil {
		return Total{}, err
	}
	return total[0], nil
}

// Ahead counts the notices that List gives before that one.
func (rd Reader) Ahead(ctx context.Context, filter Filter, r Record) (int64, error) {
	parts, args := filter.parts()
	args["own_seq"], args["own_id"] = r.Entry.Seq, r.ID
	counts := make([]string, len(parts))
	for i, part := range parts {
		ahead := part.seq + ` > @own_seq`
		if filter.Prefix != "" {
			ahead = `n.id < @own_id`
		}
		counts[i] = `(SELECT count(*) FROM ` + part.from + ` WHERE ` + part.where + ` AND ` + ahead + `)`
	}
	sum, err := postgres.Collect(ctx, rd.pool, planForFilter, pgx.RowTo[int64], `SELECT `+strings.Join(counts, " + "), args)
	if err != nil {
		return 0, err
	}
	return sum[0], nil
}

// Recipients returns those of the numbers that some notice is to.
func (rd Reader) Recipients(ctx context.Context, numbers []string) ([]string, error) {
	rows, _ := rd.pool.Query(ctx, `SELECT number FROM unnest($1::text[]) AS number,
		LATERAL (SELECT FROM sendonce.notice WHERE recipient = number LIMIT 1) found ORDER BY number`, numbers)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
