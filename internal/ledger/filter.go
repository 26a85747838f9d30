package ledger

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Filter selects the notices that meet all of its non-zero fields.
type Filter struct {
	IDs    []string
	Prefix string
	State  notice.State
	Reason notice.Reason
	// NoReason selects the notices that have none.
	NoReason bool
	// To is in E.164.
	To string
	// Email is an address, in any case.
	Email string
	// Order is an order's number as typed. A notice without the field matches if its id holds that number.
	Order string
	// Brands selects the notices of any of these. A notice that names none is of the brand default.
	Brands []string
	// Since and Until bound the time of arrival.
	Since time.Time
	Until time.Time
	// UntoldSince selects as Status.Untold counts: the open notices, and those that closed since then and left the customer with no text.
	UntoldSince time.Time
}

// Reasons lists every reason that a filter can name.
func Reasons() []notice.Reason {
	return append(notice.NotSentReasons(),
		notice.WaitSendAfter, notice.WaitQuietHours, notice.WaitTwin, notice.WaitHeld, notice.WaitPaused, notice.WaitRate, notice.WaitUnconfigured)
}

// idHoldsOrder holds if the order is a whole token of the id, perhaps after letters: 1042 is in a-1042-1 and in order1042, and not in a-10421.
// The strpos comes first because it is cheap.
const idHoldsOrder = `order_number IS NULL AND strpos(id, (@numbers::text[])[1]) > 0 AND EXISTS (
	SELECT FROM translate('-' || lower(split_part(id, '~', 1)) || '-', '._:', '---') AS tokens
	WHERE strpos(tokens || regexp_replace(tokens, '-[a-z]+(?=[0-9])', '-', 'g'), '-' || translate(sendonce.order_key(@order), '._: ', '----') || '-') > 0)`

// Each branch has its own index: notice_by_order, notice_by_id_number and notice_by_state.
const (
	idsWithOrder = `SELECT id FROM sendonce.notice WHERE order_number IS NOT NULL AND sendonce.order_key(order_number) = sendonce.order_key(@order)`

	idsHoldingOrder = `SELECT id FROM sendonce.notice
		WHERE closed_at IS NOT NULL AND array_remove(regexp_split_to_array(id, '[^0-9]+'), '') @> @numbers::text[] AND ` + idHoldsOrder + `
		UNION ALL SELECT id FROM sendonce.notice WHERE state IN ('pending', 'sending', 'unconfirmed') AND ` + idHoldsOrder
)

// hasEmail is worded so that notice_by_email serves it.
const hasEmail = `n.email IS NOT NULL AND lower(n.email) = lower(@email)`

var digitRuns = regexp.MustCompile(`[0-9]+`)

// keyed reports whether the filter names its notices by something that has an index of its own.
func (f Filter) keyed() bool { return len(f.IDs) > 0 || f.Prefix+f.To+f.Email+f.Order != "" }

// states lists those that a matching notice can be in.
func (f Filter) states() []notice.State {
	return slices.DeleteFunc(notice.States(), func(state notice.State) bool {
		told := state == notice.Accepted || state == notice.Delivered
		return f.State != "" && state != f.State || told && !f.UntoldSince.IsZero() || (told || state == notice.Sending) && f.Reason != ""
	})
}

// conditions returns the filter as SQL about a notice n. No notice meets two of them. Unless the filter
// is keyed there is one for each state, as the indexes that serve it differ by state.
func (f Filter) conditions() ([]string, pgx.NamedArgs) {
	numbers := digitRuns.FindAllString(f.Order, -1)
	args := pgx.NamedArgs{
		"ids": slices.DeleteFunc(slices.Clone(f.IDs), func(id string) bool { return !postgres.Storable(id) }), "prefix": f.Prefix, "reason": f.Reason,
		"brands": f.Brands, "to": phone.Spellings(f.To), "email": f.Email,
		"order": f.Order, "numbers": numbers, "since": f.Since, "until": f.Until, "untold_since": f.UntoldSince,
	}
	var byState []string
	for _, state := range f.states() {
		byState = append(byState, f.inState(state))
	}
	if len(byState) == 0 || !postgres.Storable(f.Prefix+string(f.Reason)+f.To+f.Email+f.Order+strings.Join(f.Brands, "")) {
		return []string{"false"}, args
	}
	if !f.keyed() {
		return byState, args
	}
	orderIDs := idsWithOrder
	if len(numbers) > 0 {
		orderIDs += ` UNION ALL ` + idsHoldingOrder
	}
	var all postgres.Conjunction
	all.Add(len(f.IDs) > 0, `n.id = ANY(@ids)`)
	// The tilde is the highest character that an id can hold.
	all.Add(f.Prefix != "", `n.id >= @prefix AND n.id < (@prefix || chr(127))`)
	all.Add(f.To != "", `n.recipient = ANY(@to)`)
	all.Add(f.Email != "", hasEmail)
	all.Add(f.Order != "", `n.id = ANY(ARRAY(`+orderIDs+`))`)
	all.Add(true, `(`+strings.Join(byState, " OR ")+`)`)
	return []string{all.String()}, args
}

func (f Filter) inState(state notice.State) string {
	reason := `n.reason`
	if state == notice.Pending {
		reason = shownReason
	}
	timed, onlyUntold := !f.Since.IsZero() || !f.Until.IsZero(), !f.UntoldSince.IsZero()
	all := postgres.Conjunction{`n.state = '` + string(state) + `'`}
	all.Add(f.Reason != "" || f.NoReason, reason+` = @reason`)
	switch {
	case len(f.Brands) == 0:
	case !state.Closed() || slices.Contains(f.Brands, lifecycle.Default):
		all.Add(true, brandOf+` = ANY(@brands)`)
	case len(f.Brands) == 1:
		// Only under a plain equality does notice_by_brand give its rows in order.
		all.Add(true, `n.closed_at IS NOT NULL AND n.brand = (@brands::text[])[1]`)
	default:
		all.Add(true, `n.closed_at IS NOT NULL AND n.brand = ANY(@brands)`)
	}
	all.Add(timed && state.Closed(), `n.closed_at IS NOT NULL`) // It lets notice_by_arrival serve.
	all.Add(!f.Since.IsZero(), `n.created_at >= @since`)
	all.Add(!f.Until.IsZero(), `n.created_at < @until`)
	all.Add(onlyUntold && state.Closed(), `n.closed_at > @untold_since AND `+untold)
	all.Add(onlyUntold && !state.Closed(), stillUntold)
	return all.String()
}
