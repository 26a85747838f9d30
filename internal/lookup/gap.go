package lookup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/templates"
)

// gapConcurrency stays well under Twilio's usual limit of 100 requests at once, which sends share.
const gapConcurrency = 24

// Gaps looks notices up in the times that the database may have forgotten. It is safe for concurrent use.
type Gaps struct {
	ledger    *ledger.Ledger
	routes    routing.Table
	templates *templates.Set
	pacers    map[*routing.Route]*Pacer
}

// NewGaps gives each account a pace of its own.
func NewGaps(store *ledger.Ledger, routes routing.Table, words *templates.Set) *Gaps {
	g := &Gaps{store, routes, words, map[*routing.Route]*Pacer{}}
	for _, account := range routes.Accounts() {
		pacer := NewPacer(gapConcurrency)
		for _, route := range account {
			g.pacers[route] = pacer
		}
	}
	return g
}

// ErrUnread wraps the failure of a lookup in a gap. It changes nothing.
var ErrUnread = errors.New("the gateway's log could not be read")

// Settle looks up a notice whose MustLookInGap is true, and returns the notice as it then stands. The notice stays unsure only
// while a twin is in doubt, or the log has a message that may be its own. The context bounds the wait for a turn.
func (g *Gaps) Settle(ctx context.Context, read *lifecycle.Entry) (*lifecycle.Entry, error) {
	change := func(change func(*lifecycle.Entry)) (*lifecycle.Entry, error) {
		return g.ledger.ChangeFrom(context.WithoutCancel(ctx), read, func(e *lifecycle.Entry) error { change(e); return nil })
	}
	cleared := func(e *lifecycle.Entry) { e.ClearGap(read) }
	switch {
	case read.Gap == nil:
		return change(cleared)
	case !read.Traits().HasLog:
		return change((*lifecycle.Entry).LoseInGap)
	}
	found, err := g.search(ctx, read)
	if err != nil {
		return nil, err
	}
	if found.route == nil {
		return change(cleared)
	}
	// The ledger is asked after the log, so a message that a twin has just posted is never taken.
	if _, inDoubt, err := g.ledger.TwinDoubtAge(context.WithoutCancel(ctx), read); err != nil || inDoubt && !bytes.Equal(read.Twin, read.TwinDigest()) {
		return read, err
	}
	account := found.route.Gateway.Contract()
	if found.unclear != nil {
		return change(func(e *lifecycle.Entry) { e.DoubtGap(read, found.route.Name, account, found.unclear.Error()) })
	}
	adopted, err := g.ledger.ChangeFrom(context.WithoutCancel(ctx), read, func(e *lifecycle.Entry) error {
		if e.Era != read.Era || !e.MustLookInGap() || e.Doubt() != read.Doubt() {
			return nil
		}
		e.SentAs(found.text)
		return e.AdoptThrough(found.route.Name, account, lifecycle.Evidence{Receipt: found.receipt, Source: lifecycle.FromGap})
	})
	if errors.Is(err, lifecycle.ErrMessageTaken) {
		return g.Settle(ctx, read) // A twin came first, so the next lookup skips that message.
	}
	return adopted, err
}

// sighting is a message that a route's account has, or may have. Its route is nil if nothing was found.
type sighting struct {
	route   *routing.Route
	receipt gateway.Receipt
	// text is the wording by which it was found.
	text    string
	unclear error
}

// search asks every account that the notice's brand has used. The oldest match wins, so that the notice and its successors take their messages in turn.
func (g *Gaps) search(ctx context.Context, read *lifecycle.Entry) (best sighting, err error) {
	uses, err := customer.Of(g.ledger).Uses(ctx)
	if err != nil {
		return sighting{}, err
	}
	for _, place := range g.placesOf(read.Brand, uses) {
		route := place.route
		receipt, text, err := g.lookUp(ctx, place, read)
		switch {
		case errors.Is(err, gateway.ErrNotFound), errors.Is(err, errors.ErrUnsupported):
		case errors.Is(err, gateway.ErrInconclusive):
			if best.route == nil {
				best = sighting{route: route, unclear: err}
			}
		case err != nil:
			return sighting{}, fmt.Errorf("%w: %w", ErrUnread, err)
		case best.route == nil || best.unclear != nil || receipt.MatchedAt.Before(best.receipt.MatchedAt) && !receipt.MatchedAt.IsZero():
			best = sighting{route: route, receipt: receipt, text: text}
		}
	}
	return best, nil
}

// place is a route, with the senders on its account that may have posted.
type place struct {
	route   *routing.Route
	senders []gateway.Sender
}

// placesOf returns where the brand may have posted. That includes its retired senders, as the settings may have changed since a forgotten post.
func (g *Gaps) placesOf(brand string, uses optout.Uses) (places []place) {
	routes, known := g.routes.Brands[brand]
	if !known {
		routes = g.routes.Routes
	}
	for _, route := range routes {
		places = append(places, place{route, []gateway.Sender{route.Gateway.Contract().Sender}})
	}
	present := routing.Senders(routes)
	for _, retired := range uses.Senders(func(use optout.Use) bool { return use.Brand == brand && !slices.Contains(present, use.Sender) }) {
		reads := func(route *routing.Route) bool { return route.Sender().SameAccount(retired) }
		if i := slices.IndexFunc(places, func(p place) bool { return reads(p.route) }); i >= 0 {
			places[i].senders = append(places[i].senders, retired.Address())
		} else if i := slices.IndexFunc(g.routes.Routes, reads); i >= 0 {
			places = append(places, place{g.routes.Routes[i], []gateway.Sender{retired.Address()}})
		}
	}
	return places
}

// wordings returns the texts with which a forgotten post may have gone, the likeliest first. A template may have been edited
// since the text was stored, or since that post. The empty text stands for words that are not known: a gateway that
// compares texts then finds any unowned message inconclusive.
func (g *Gaps) wordings(read *lifecycle.Entry) []string {
	if read.Text != "" && !read.WordsUnfixed() {
		return []string{read.Text}
	}
	present, _ := g.templates.Text(templates.Request{Brand: read.Brand, Name: read.Template, Locale: read.Locale, Data: read.Data})
	texts := []string{cmp.Or(read.Text, present), cmp.Or(present, read.Text)}
	// Strays alone may be another app's, and would then leave notices to a person after a plain restart.
	if read.Gap.Strays && read.Gap.Forgot != "" {
		texts = append(texts, "")
	}
	return slices.Compact(texts)
}

// queries returns the ways in which the place's log may hold the notice's message.
func (g *Gaps) queries(in place, read *lifecycle.Entry) (queries []gateway.Query) {
	query, texts, ids := Of(g.ledger).Query(read), g.wordings(read), []string{read.ID}
	query.Sender, query.OtherSenders, query.FirstPost, query.LastPost = in.senders[0], in.senders[1:], read.Gap.Mark, read.Gap.Until
	if in.route.Gateway.Contract().KeyLifetime > 0 {
		// This gateway finds a message by its key, and the text may have gone under the key of a resend that was forgotten.
		if texts = texts[:1]; read.Gap.Strays {
			ids = append(ids, read.LaterIDs(max(g.ledger.Timing().AutoResends, 1))...)
		}
	}
	for _, id := range ids {
		for _, text := range texts {
			query.Key, query.Text = gateway.Key(id), text
			queries = append(queries, query)
		}
	}
	return queries
}

// lookUp returns the first match, and its text. Without one, an inconclusive answer outranks finding nothing.
func (g *Gaps) lookUp(ctx context.Context, in place, read *lifecycle.Entry) (receipt gateway.Receipt, text string, err error) {
	pacer := g.pacers[in.route]
	if !pacer.Acquire(ctx) {
		return receipt, "", ctx.Err()
	}
	defer func() { pacer.Release(unread(err)) }()
	var unclear error
	for _, query := range g.queries(in, read) {
		switch receipt, err = (Finder{g.ledger, in.route.Gateway}).lookup(context.WithoutCancel(ctx), query); {
		case errors.Is(err, gateway.ErrInconclusive):
			unclear = cmp.Or(unclear, err)
		case !errors.Is(err, gateway.ErrNotFound):
			return receipt, query.Text, err
		}
	}
	return gateway.Receipt{}, "", cmp.Or(unclear, err)
}
