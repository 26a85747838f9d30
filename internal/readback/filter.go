package readback

import (
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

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
	// Order is an order's number as people say it. A notice without the field matches if its id holds that number.
	Order string
	// Parcel is a whole parcel, of any brand.
	Parcel string
	// Brands selects the notices of any of these. A notice that names none is of the brand default.
	Brands []string
	// Since and Until bound the time of arrival.
	Since time.Time
	Until time.Time
	// UntoldSince selects as report.Status.Untold counts: the open notices, and those that closed since then and left the customer untold.
	UntoldSince time.Time
	Narrow
}

// Reasons lists every reason that a filter can name.
func Reasons() []notice.Reason {
	return append(notice.NotSentReasons(),
		notice.WaitSendAfter, notice.WaitQuietHours, notice.WaitTwin, notice.WaitHeld, notice.WaitPaused, notice.WaitRate, notice.WaitUnconfigured, notice.WaitDailyLimit,
		notice.WaitCatchingUp, notice.WaitMoved)
}

// The tilde is the highest character that an id can hold.
const hasPrefix = `n.id >= @prefix AND n.id < (@prefix || chr(127))`

// HasEmail is worded so that notice_by_email serves it.
const HasEmail = `n.email IS NOT NULL AND lower(n.email) = lower(@email)`

// keyed reports whether the filter names its notices by something that has an index of its own.
// A prefix can cover the whole ledger, so beside a state or a reason it is only one more condition.
func (f Filter) keyed() bool {
	return len(f.IDs) > 0 || f.To+f.Email+f.Order+f.Parcel != "" || f.Prefix != "" && len(f.states()) == len(notice.States())
}

// states lists the states that a matching notice can be in.
func (f Filter) states() []notice.State {
	return slices.DeleteFunc(notice.States(), func(state notice.State) bool {
		told := state == notice.Accepted || state == notice.Delivered
		return !f.allows(state) || f.State != "" && state != f.State || told && !f.UntoldSince.IsZero() || (told || state == notice.Sending) && f.Reason != ""
	})
}

// part selects some of the notices n that meet a filter. No notice is in two parts.
type part struct {
	from, where string
	// seq is the column that gives them in order of arrival.
	seq string
	// states is set on the last part if the totals can count all the closed notices that meet the filter, which are in those states.
	states []notice.State
	// bounded is set if its rows do not grow with the past.
	bounded bool
}

// parts returns the filter as SQL. Unless it is keyed, each part starts from the table or index that finds its states fastest.
func (f Filter) parts() ([]part, pgx.NamedArgs) {
	args := pgx.NamedArgs{
		"ids": slices.DeleteFunc(slices.Clone(f.IDs), func(id string) bool { return !postgres.Storable(id) }), "prefix": f.Prefix, "reason": f.Reason,
		"brands": f.Brands, "to": phone.Spellings(f.To), "email": f.Email,
		"parcel": f.Parcel, "since": f.Since, "until": f.Until, "untold_since": f.UntoldSince,
	}
	f.addArgs(args)
	if len(f.states()) == 0 || !postgres.Storable(f.Prefix+string(f.Reason)+f.To+f.Email+f.Order+f.Parcel+string(f.Channel)+f.Route+strings.Join(slices.Concat(f.Brands, f.Faults, f.Awaiting), "")) {
		return []part{{from: `sendonce.notice n`, where: `false`, seq: `n.seq`}}, args
	}
	if !f.keyed() {
		return f.partsByState(), args
	}
	var byState []string
	for _, state := range f.states() {
		byState = append(byState, `n.state = '`+string(state)+`' AND `+f.otherwise(state))
	}
	var all postgres.Conjunction
	all.Add(len(f.IDs) > 0, `n.id = ANY(@ids)`)
	all.Add(f.Prefix != "", hasPrefix)
	all.Add(f.To != "", `n.recipient = ANY(@to)`)
	all.Add(f.Email != "", HasEmail)
	all.Add(f.Parcel != "", `n.parcel = @parcel`)
	all.Add(f.Order != "", `n.seq = ANY(ARRAY(`+orderSeqs(f.Order, args)+`))`)
	all.Add(true, `(`+strings.Join(byState, " OR ")+`)`)
	return []part{{from: `sendonce.entry n`, where: all.String(), seq: `n.seq`}}, args
}

func (f Filter) partsByState() (parts []part) {
	onlyUntold := !f.UntoldSince.IsZero()
	closed := slices.DeleteFunc(f.states(), func(state notice.State) bool { return !state.Closed() })
	add := func(from, condition string, state notice.State) {
		if f.Prefix != "" {
			condition += ` AND ` + hasPrefix
		}
		parts = append(parts, part{from: from, where: condition + ` AND ` + f.otherwise(state), seq: `n.seq`, bounded: onlyUntold || !state.Closed()})
	}
	for _, state := range f.states() {
		is := ` = '` + string(state) + `'`
		switch {
		case state == notice.Pending:
			add(`sendonce.pending n`, `true`, state)
		case state.InDoubt() && f.Prefix != "":
			// Without the OFFSET, the planner walks every id with the prefix to find the few in doubt.
			add(`(SELECT * FROM sendonce.in_doubt OFFSET 0) n`, `n.state`+is, state)
		case state.InDoubt():
			add(`sendonce.in_doubt n`, `n.state`+is, state)
		case f.State == "" && f.Reason == "" && !onlyUntold:
			if state == closed[0] {
				add(`sendonce.closed n`, `true`, state)
			}
		case state == notice.Delivered:
			add(`sendonce.closed n`, `n.state`+is, state)
		case state == notice.Accepted:
			add(`sendonce.follow_up f JOIN sendonce.closed n ON n.seq = ANY(ARRAY[f.seq])`, `n.listed_as IS NULL AND n.state`+is, state)
			parts[len(parts)-1].seq = `f.seq`
			fallthrough
		default:
			add(`sendonce.closed n`, `n.listed_as`+is, state)
		}
	}
	if len(closed) > 0 && !onlyUntold && f.Prefix == "" && len(f.Brands) == 0 && f.Since.IsZero() && f.Until.IsZero() && len(f.conditions()) == 0 {
		parts[len(parts)-1].states = closed
	}
	return parts
}

// otherwise is what the filter asks of a notice n in that state, beside its keys and its state.
func (f Filter) otherwise(state notice.State) string {
	reason, onlyUntold := `n.reason`, !f.UntoldSince.IsZero()
	if state == notice.Pending {
		reason = shownReason
	}
	all := append(f.conditions(), `true`)
	all.Add(f.Reason != "" || f.NoReason, reason+` = @reason`)
	// Only under a plain equality does notice_by_brand give its rows in order.
	all.Add(len(f.Brands) == 1, `n.brand = (@brands::text[])[1]`)
	all.Add(len(f.Brands) > 1, `n.brand = ANY(@brands)`)
	all.Add(!f.Since.IsZero(), `n.created_at >= @since`)
	all.Add(!f.Until.IsZero(), `n.created_at < @until`)
	all.Add(onlyUntold && state.Closed(), `n.closed_at > @untold_since AND (`+untoldByLast+` OR `+untoldByEarlier+`)`)
	all.Add(onlyUntold && state.InDoubt(), inDoubtUntold)
	all.Add(onlyUntold && state == notice.Pending, pendingUntold)
	return all.String()
}
