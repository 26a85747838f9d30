//go:build chaos

package chaos

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
)

// Britain keeps a thousand landlines and a thousand mobile numbers for fiction.
const landlines, stoppers = "+442079460", "+447700900"

// stopGrace is the longest that an attempt which began before a STOP was heard can take to create its message.
const stopGrace = attemptTimeout + longestFreeze + late

// stop has the customer reply STOP while their text may be on its way. Once sendonce has heard it, they order again.
func (r *run) stop(o order, random *rand.Rand) {
	// The gateway obeys only the first of these, so the others put sendonce alone on trial.
	in := simulator.Inbound{
		From: o.To, Body: []string{"STOP", "Stop please", "opt out"}[random.IntN(3)],
		Protocol: r.protocol, To: simulator.From, Lost: true,
	}
	if r.brand != "" {
		if in.To = mainSender; random.IntN(3) == 0 {
			in.Protocol, in.To = simulator.Bird, spareSender
		}
	}
	sleep(r.t.Context(), between(random, 0, attemptTimeout))
	reply, err := r.sim.Reply(in)
	if err != nil {
		r.t.Error(err)
	}
	// Its webhook is lost, comes once or comes twice.
	acknowledged := false
	for range random.IntN(3) {
		status, err := r.sim.Webhook(reply.ID)
		acknowledged = acknowledged || err == nil && status/100 == 2
	}
	switch {
	case acknowledged:
		r.count("stop_by_webhook")
	case r.awaitOptOut(o.To):
		r.count("stop_by_log")
	default:
		r.t.Errorf("%s: its customer's STOP was never heard", o.ID)
		return
	}
	r.mu.Lock()
	r.stopped[o.To] = cmp.Or(r.stopped[o.To], time.Now().Add(stopGrace))
	r.mu.Unlock()

	next := order{Notice: o.Notice, afterStop: true}
	next.ID, next.Text = "after-"+o.ID, fmt.Sprintf("More of your %s has shipped.", o.ID)
	if next.Email != "" {
		next.Email = address(next.ID)
	}
	r.offer(next, random)
}

// awaitOptOut reports whether the ledger came to hold the opt-out of a reply. While the faults last,
// every read of the log may fail, so its patience runs only from their end.
func (r *run) awaitOptOut(phone string) bool {
	store := customer.Of(ledger.New(r.pool, lifecycle.Timing{}))
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp) && sleep(r.t.Context(), time.Second); {
		if !r.faultsOver.Load() {
			giveUp = time.Now().Add(patience)
		}
		// An error means that Postgres is down.
		if found, err := store.OptOuts(r.t.Context(), phone, cmp.Or(r.brand, lifecycle.Default)); err == nil && slices.ContainsFunc(found, byReply) {
			return true
		}
	}
	return false
}

func byReply(o optout.OptOut) bool { return o.Source == optout.ByReply }

func address(noticeID string) string { return noticeID + "@customer.example" }
