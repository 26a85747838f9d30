package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
)

// optOutsOf is lifecycle.OptOuts for a notice n. It costs one digest and one probe of an index.
const optOutsOf = `CASE WHEN n.recipient IS NULL THEN NULL WHEN ` + sendingKey + ` IS NULL THEN '{` + lifecycle.KeyLost + `}'::text[]
	ELSE (SELECT array_agg(o.route) FROM sendonce.standing_opt_out o
		WHERE o.digest = sendonce.number_digest(` + soundKey + `, n.recipient) AND o.brand = ` + brandOf + `) END`

// OptOutSource says how an opt-out became known.
type OptOutSource string

// The sources of opt-outs.
const (
	OptOutByReply    OptOutSource = "reply"
	OptOutByOperator OptOutSource = "operator"
	OptOutByImport   OptOutSource = "import"
	// OptOutByGateway was learnt from a refusal. The route that refused is still asked.
	OptOutByGateway OptOutSource = "gateway"
)

// OptOut says since when and why a brand may not text a number.
type OptOut struct {
	Phone  string       `json:"phone"`
	Brand  string       `json:"brand"`
	Since  time.Time    `json:"since"`
	Source OptOutSource `json:"source" enum:"reply,operator,import,gateway"`
	By     string       `json:"by,omitempty" doc:"Who added or imported it."`
	Route  string       `json:"route,omitempty" doc:"With the source gateway, the route that refused a text. That route alone is still asked."`
}

// Why says in a few words how the opt-out came about.
func (o OptOut) Why() string {
	switch o.Source {
	case OptOutByReply:
		return "the customer replied STOP"
	case OptOutByGateway:
		return "the gateway of the route " + o.Route + " refused a text, because the customer had replied STOP"
	case OptOutByImport:
		return "it was imported by " + o.By
	default:
		return "it was added by " + o.By
	}
}

// OptOuts returns an E.164 number's opt-outs, at most one for each brand, by brand. With no brands it looks at all.
func (l *Ledger) OptOuts(ctx context.Context, number string, brands ...string) (found []OptOut, err error) {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	batch.Queue(`SELECT DISTINCT ON (brand) $1::text, brand, since, source, author, coalesce(nullif(route, '*'), '') FROM sendonce.standing_opt_out
		WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND (coalesce(cardinality($2::text[]), 0) = 0 OR brand = ANY($2))
		ORDER BY brand, route <> '*', since`, number, brands).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, pgx.RowToStructByPos[OptOut])
		return err
	})
	if err := l.sendAfterKeywords(ctx, batch); err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Since = found[i].Since.UTC()
	}
	return found, nil
}

// OptedOutAmong returns those of the E.164 numbers that some brand may not text.
func (l *Ledger) OptedOutAmong(ctx context.Context, numbers []string) (found []string, err error) {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	batch.Queue(`SELECT number FROM unnest($1::text[]) AS number, LATERAL (SELECT FROM sendonce.standing_opt_out
		WHERE digest = sendonce.number_digest(`+soundKey+`, number) LIMIT 1) found ORDER BY number`, numbers).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	err = l.sendAfterKeywords(ctx, batch)
	return found, err
}

// Lift is the end of an opt-out.
type Lift struct {
	Brand string
	At    time.Time
	// By is the operator. It is empty for the customer's own START.
	By string
}

// Lifts returns, for each brand that may text an E.164 number again, the last word that allowed it.
func (l *Ledger) Lifts(ctx context.Context, number string) (found []Lift, err error) {
	batch := &pgx.Batch{}
	queueKeyCheck(batch)
	batch.Queue(`SELECT DISTINCT ON (brand) brand, since, author FROM sendonce.opt_out lift
		WHERE digest = sendonce.number_digest(`+soundKey+`, $1) AND NOT stops
			AND EXISTS (SELECT FROM sendonce.opt_out o WHERE o.digest = lift.digest AND o.brand = lift.brand AND o.stops)
			AND NOT EXISTS (SELECT FROM sendonce.standing_opt_out o WHERE o.digest = lift.digest AND o.brand = lift.brand)
		ORDER BY brand, at DESC`, number).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Lift])
		return err
	})
	err = l.sendAfterKeywords(ctx, batch)
	return found, err
}

// OptOutCounts returns how many numbers each brand may not text. It reads every opt-out.
func (l *Ledger) OptOutCounts(ctx context.Context) (map[string]int64, error) {
	rows, _ := l.pool.Query(ctx, `SELECT brand, count(DISTINCT digest) FROM sendonce.standing_opt_out GROUP BY brand`)
	counts := map[string]int64{}
	var brand string
	var count int64
	_, err := pgx.ForEachRow(rows, []any{&brand, &count}, func() error {
		counts[brand] = count
		return nil
	})
	return counts, err
}

// spellings returns the forms in which notices and replies may hold the numbers.
func spellings(numbers ...string) (forms []string) {
	anyGateway := gateway.Contract{RewrittenPrefixes: []string{"+52", "+54", "+55"}}
	for _, number := range numbers {
		for _, form := range anyGateway.Forms(number) {
			forms = append(forms, phone.Forms(form)...)
		}
	}
	return forms
}
