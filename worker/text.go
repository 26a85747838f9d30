package worker

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

// texts is the channel of text messages, which go through the routes of their brand.
type texts struct{ *sender }

// newTextGate adds what only a gateway has: late receipts and delivery reports to watch for.
func newTextGate(ctx context.Context, process string, via *routing.Route, config Config) *gate {
	g := newGate(ctx, process, via, config, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, config.Ledger.Timing().LookupTimeout())
		defer cancel()
		_, err := via.Gateway.Probe(ctx)
		return err
	})
	go (&watcher{gate: g, config: g.config, started: time.Now()}).run(ctx)
	return g
}

// openGates leaves out the routes that are paused or hold the notice's country.
func (s texts) openGates(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, choice []*routing.Route) (gates []*gate, err error) {
	if queue := queueOf(s.routes, entry, choice); job.Queue != queue && !s.passedHere(job, rivertable.RetryQueue) {
		return nil, s.move(ctx, job, queue, 0, "pending: it goes to the queue of its routes.")
	}
	if entry.Paused {
		return nil, nil
	}
	if entry.Reason == notice.WaitTwin {
		if err := s.waitForTwin(ctx, job, entry); err != nil {
			return nil, err
		}
	}
	var holds []time.Duration
	for _, route := range choice {
		if slices.Contains(entry.PausedRoutes, route.Name) || entry.OptOuts.Stands() && !entry.OptOuts.Allows(route.Sender()) {
			continue
		}
		if hold := s.gates[route].countryHold(entry); hold > 0 {
			holds = append(holds, hold)
		} else {
			gates = append(gates, s.gates[route])
		}
	}
	if len(gates) == 0 && len(holds) > 0 {
		return nil, snooze(ctx, slices.Min(holds), "pending: texts to its country fail for a fault of our account or sender, so it waits.")
	}
	return gates, nil
}

func (s texts) admit(ctx, wait context.Context, _ *river.Job[args], entry *lifecycle.Entry, gates []*gate) (*permit, error) {
	if !s.mayPost(entry) {
		return s.equip(gates[0].lookupPermit()), nil
	}
	granted, ok := firstPermit(wait, entry, gates)
	if !ok {
		s.keepText(ctx, entry)
		return nil, snooze(ctx, 0, "pending: it waits for the gateway to recover, or for the rate.")
	}
	return s.equip(granted), nil
}

// equip has the permit's attempt made by its gate's gateway.
func (s texts) equip(p *permit) *permit {
	via := p.gate.via.Gateway
	p.contract = via.Contract()
	p.send = func(ctx context.Context, entry *lifecycle.Entry, attempt lifecycle.Attempt, committed time.Time) ending {
		receipt, err := s.sendOnce(ctx, p.gate, entry, attempt, committed.Add(s.timeout))
		return ending{attempt, receipt, err, err != nil && via.ShouldRetry(err)}
	}
	return p
}

func (s texts) sendOnce(ctx context.Context, through *gate, entry *lifecycle.Entry, attempt lifecycle.Attempt, deadline time.Time) (gateway.Receipt, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	var doubt *gateway.Doubt
	if attempt.Doubt != 0 {
		doubt = &gateway.Doubt{Query: lookup.Of(s.ledger).Query(entry), Repost: attempt.Posts}
	}
	message := gateway.Message{Key: gateway.Key(entry.ID), To: entry.To, Text: entry.Text, ValidFor: s.validFor(entry)}

	started := time.Now()
	receipt, err := through.via.Gateway.SendOnce(ctx, message, doubt)
	if err == nil && receipt.LookedUp {
		err = s.checkMatch(ctx, through.via.Gateway, entry, receipt)
	}
	through.config.Observe(through.count(err), time.Since(started))
	return receipt, err
}

// checkMatch lets the reconciler decide when the message that a lookup found may belong to a twin that was closed as absent.
func (s texts) checkMatch(ctx context.Context, from gateway.Gateway, entry *lifecycle.Entry, match gateway.Receipt) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.timeout)
	defer cancel()
	twin, err := lookup.Finder{Ledger: s.ledger, Gateway: from}.NearerTwin(ctx, entry, match)
	if twin != nil || err != nil {
		return &gateway.Error{Class: gateway.Unknown, Detail: "the message that was found may be that of an earlier notice with the same text"}
	}
	return nil
}
