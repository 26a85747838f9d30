package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/readback"
)

// Story is one customer's notice with its successors, under the rules by which they are sent.
type Story struct {
	Records []readback.Record
	// Chain holds the records' entries.
	Chain *lifecycle.Chain

	holds       map[string]string
	brandPaused bool
	stopped     bool
	policy      policy.Rules
	rules       installation.Rules
}

// Read reads the story that the notice is part of. It goes by the rules that the service runs under,
// and by the caller's own only if the service has never started.
func Read(ctx context.Context, store *ledger.Ledger, id string, own installation.Rules) (Story, error) {
	read, err := readback.Of(store).Story(ctx, id)
	if err != nil {
		return Story{}, err
	}
	return New(read, *cmp.Or(read.Rules, &own))
}

// New puts what the ledger read under those rules.
func New(read readback.Story, rules installation.Rules) (Story, error) {
	limits, err := Policy(rules)
	if err != nil {
		return Story{}, err
	}
	s := Story{
		Records: read.Records, Chain: &lifecycle.Chain{Suspended: read.Suspended}, holds: read.Holds, policy: limits,
		brandPaused: read.BrandPaused, stopped: read.Stopped, rules: rules,
	}
	timing := *read.Records[0].Entry.Timing
	timing.ExpireAfter, timing.Settle, timing.AutoResends = cmp.Or(rules.ExpireAfter, timing.ExpireAfter), cmp.Or(rules.Settle, timing.Settle), rules.AutoResends
	for _, r := range read.Records {
		r.Entry.SupposeTiming(&timing)
		s.Chain.Notices = append(s.Chain.Notices, r.Entry)
	}
	return s, nil
}

// Policy reads the allow-lists and the quiet hours among the rules.
func Policy(rules installation.Rules) (policy.Rules, error) {
	limits, err := policy.New(rules.QuietHours, rules.TimeZone, rules.Countries, rules.OnlyTo)
	if err != nil {
		return policy.Rules{}, fmt.Errorf("the service's stored rules: %w", err)
	}
	return limits, nil
}

// Find returns a notice that is part of the story.
func (s Story) Find(id string) readback.Record {
	return s.Records[slices.IndexFunc(s.Records, func(r readback.Record) bool { return r.ID == id })]
}

// Last returns the notice that has no successor.
func (s Story) Last() readback.Record { return s.Records[len(s.Records)-1] }

// SentAt is when the gateway was given the notice's message, or nil if it has none.
func SentAt(r readback.Record) *time.Time {
	if r.MessageID == "" {
		return nil
	}
	return cmp.Or(r.LastPost, r.ClosedAt)
}

// Price words a notice's price. It is empty for a mail, and for a notice that has no message.
func Price(r readback.Record) string {
	switch {
	case r.Price != "":
		return r.Price + " " + r.Currency
	case r.MessageID != "" && !r.Entry.ByEmail():
		return "not known"
	}
	return ""
}

// forecast is what the rules will do to a post.
type forecast struct {
	// blocked says which allow-list forbids it, if one does.
	blocked string
	// at is the earliest that it can be made, and quiet is set if quiet hours have put that off.
	at      time.Time
	quiet   bool
	expires bool
	// unrouted is set if the settings have no route for it, or no way to send a mail.
	unrouted bool
	// optedOut is set if the number is opted out.
	optedOut bool
	// asked is set if a route that once refused the number is asked all the same.
	asked bool
}

func (f forecast) possible() bool {
	return f.blocked == "" && !f.expires && !f.unrouted && !f.optedOut
}

// forecast applies the worker's rules to a post of e that is not made before that time.
func (s Story) forecast(e *lifecycle.Entry, notBefore time.Time) forecast {
	f := forecast{at: slices.MaxFunc([]time.Time{e.Now, e.SendAfter, notBefore}, time.Time.Compare)}
	if e.ByEmail() {
		f.blocked, _ = s.policy.BlockedMail(e.Email)
		f.expires, f.unrouted = !f.at.Before(e.Expiry()), s.lacksBrand(e) || !slices.Contains(s.rules.Mailing, e.Brand)
		return f
	}
	f.blocked, _ = s.policy.Blocked(e.To)
	if until, quiet := s.policy.For(e.To).HoldUntil(f.at, e.TimeZone); quiet {
		f.at, f.quiet = until, true
	}
	routes, known := s.serving(e)
	f.expires, f.unrouted = !f.at.Before(e.Expiry()), known && len(routes) == 0
	f.optedOut = e.OptOuts.Stands()
	f.asked = f.optedOut && slices.ContainsFunc(routes, e.OptOuts.AllowsRoute)
	return f
}
