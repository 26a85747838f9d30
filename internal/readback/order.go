package readback

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/postgres"
)

// This file finds an order as people say it.

var (
	orderWord = regexp.MustCompile(`(?i)^order(\s+(number|no\b\.?))?(\s*:\s*|\s+|\b)`)
	thousands = regexp.MustCompile(`\b[0-9]{1,3}(,[0-9]{3})+\b`)
	// Shopify calls an order's second fulfillment #1042.2.
	fulfillment = regexp.MustCompile(`^(#.*[0-9]|[0-9]+)\.[0-9]{1,2}$`)
	digitRuns   = regexp.MustCompile(`[0-9]+`)
	bareNumber  = regexp.MustCompile(`^[# ]*0*([0-9]+)$`)
)

// SpokenOrder drops what people add to an order's number: the word Order, commas, a full stop, and a fulfillment's number.
func SpokenOrder(typed string) string {
	said := thousands.ReplaceAllStringFunc(typed, func(number string) string { return strings.ReplaceAll(number, ",", "") })
	said = fulfillment.ReplaceAllString(strings.TrimRight(orderWord.ReplaceAllString(said, ""), ",. "), "$1")
	if !digitRuns.MatchString(said) || strings.IndexAny(said, "-_.") == 0 {
		return typed
	}
	return said
}

// orderIs holds if order_number has the number of @order, and the same letters unless @order has none. So 2001 finds SO-2001 and 0002001, and PO-2001 finds neither.
const orderIs = `order_number IS NOT NULL AND sendonce.order_digits(order_number) = sendonce.order_digits(@order)
	AND translate(lower(@order), '0123456789#_/. -', '') IN ('', translate(lower(order_number), '0123456789#_/. -', ''))`

// idHoldsOrder holds if the order is a whole token of the id, perhaps after letters: 1042 is in a-1042-1 and in order1042, and not in a-10421.
// The strpos comes first because it is cheap.
const idHoldsOrder = `strpos(id, (@numbers::text[])[1]) > 0 AND EXISTS (
	SELECT FROM translate('-' || lower(split_part(id, '~', 1)) || '-', '._:', '---') AS tokens
	WHERE strpos(tokens || regexp_replace(tokens, '-[a-z]+(?=[0-9])', '-', 'g'), '-' || translate(sendonce.order_key(@order), '._: ', '----') || '-') > 0)`

// notice_by_id_number holds the idNumber of each id that matches oneNumber, and notice_by_id_numbers the idNumbers of the others.
const (
	oneNumber = `'^[^0-9]*0*[1-9][0-9]*(?:[-._:][0-9])?[^0-9]*$'`
	idNumber  = `substring(id FROM '[1-9][0-9]*')`
	idNumbers = `array_remove(regexp_split_to_array(id, '[^0-9]+'), '')`
)

// insideIDs selects the notices with no order whose id meets the condition. operator is the array operator that compares the id's numbers with those given.
func insideIDs(operator, numbers, condition string) string {
	from := `SELECT seq FROM sendonce.notice WHERE order_number IS NULL AND ` + condition
	return from + ` AND id ~ ` + oneNumber + ` AND ` + idNumber + ` = ltrim((` + numbers + `::text[])[1], '0') UNION ` +
		from + ` AND id !~ ` + oneNumber + ` AND ` + idNumbers + ` ` + operator + ` ` + numbers + `::text[]`
}

// mostZeros is how many may pad an order's number inside an id.
const mostZeros = 9

// eachReading repeats a query for the order as typed and as spoken.
func eachReading(typed string, args pgx.NamedArgs, query string) string {
	var queries []string
	for i, order := range slices.Compact([]string{typed, SpokenOrder(typed)}) {
		n := strconv.Itoa(i)
		args["order"+n], args["numbers"+n] = order, digitRuns.FindAllString(order, -1)
		queries = append(queries, strings.NewReplacer("@order", "@order"+n, "@numbers", "@numbers"+n).Replace(query))
	}
	return strings.Join(queries, " UNION ")
}

// orderSeqs selects the notices of an order, by its field or inside their ids.
func orderSeqs(typed string, args pgx.NamedArgs) string {
	seqs := eachReading(typed, args, `SELECT seq FROM sendonce.notice WHERE `+orderIs)
	if digitRuns.MatchString(typed) {
		seqs += ` UNION ` + eachReading(typed, args, insideIDs(`@>`, `@numbers`, idHoldsOrder))
	}
	if bare := bareNumber.FindStringSubmatch(SpokenOrder(typed)); bare != nil {
		padded := make([]string, mostZeros)
		for i := range padded {
			padded[i] = strings.Repeat("0", i+1) + bare[1]
		}
		args["padded"], args["padded_token"] = padded, `(^|[-._:])[a-z]*0+`+bare[1]+`([-._:~]|$)`
		seqs += ` UNION ` + insideIDs(`&&`, `@padded`, `id ~* @padded_token`)
	}
	return seqs
}

// SkippedOrder returns the webhooks about an order that Shopify's door skipped, newest first.
func (rd Reader) SkippedOrder(ctx context.Context, typed string) ([]installation.ShopifySkip, error) {
	if !postgres.Storable(typed) {
		return nil, nil
	}
	args := pgx.NamedArgs{}
	query := eachReading(typed, args, `SELECT brand, cause, count, last_at, order_number FROM sendonce.shopify_skipped_order WHERE `+orderIs)
	rows, _ := rd.pool.Query(ctx, query+` ORDER BY last_at DESC LIMIT 50`, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[installation.ShopifySkip])
}
