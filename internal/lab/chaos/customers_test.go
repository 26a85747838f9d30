//go:build chaos

package chaos

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Britain keeps a thousand landlines and a thousand mobile numbers for fiction.
const landlines, stoppers = "+442079460", "+447700900"

// stopGrace is the longest that an attempt which began before a STOP was heard can take to create its message.
const stopGrace = attemptTimeout + longestFreeze + late

// stop has the customer opt out while their text may be on its way. Once sendonce has stored that, they order again,
// and once more when the brand has a new name.
func (r *run) stop(o order, random *rand.Rand) {
	sleep(r.t.Context(), between(random, 0, attemptTimeout))
	var stored bool
	stop, kind := &Stop{}, random.IntN(5)
	switch kind {
	case 0:
		stored = r.optOutByHand("opt_out_of_all", o.To, stop, random)
	case 1:
		stored = r.optOutByHand("opt_out_of_brand", o.To+"?brand="+o.Brand, stop, random)
	default:
		stored = r.replyStop(o, random)
	}
	if !stored {
		r.t.Errorf("%s: its customer's opt-out was never stored", o.ID)
		return
	}
	// The brand's other names may stand beside this one now, as brands of their own. Any later name replaces it.
	known := r.published.Load().names
	stop.After = time.Now().Add(stopGrace)
	if kind != 0 {
		stop.Spares = slices.DeleteFunc(slices.Clone(known), func(name string) bool { return name == o.Brand })
	}
	r.mu.Lock()
	r.stopped[o.To] = append(r.stopped[o.To], stop)
	r.mu.Unlock()

	r.orderAgain("after-", o, random)
	// Some come while the replicas disagree about the name, and the rest once the old one is back.
	for patient := random.IntN(3) > 0; ; time.Sleep(500 * time.Millisecond) {
		over, now := r.faultsOver.Load(), r.adopted.Load()
		if !slices.Contains(known, now.brand()) && (!patient || !now.alone && r.rolledOut(now)) {
			o.Brand = now.brand()
			break
		}
		if over {
			return
		}
	}
	r.orderAgain("renamed-", o, random)
	r.count("order_under_new_name")
}

func (r *run) orderAgain(prefix string, o order, random *rand.Rand) {
	next := order{Notice: o.Notice, afterStop: true}
	next.ID, next.Text = prefix+o.ID, fmt.Sprintf("Your %s%s has shipped.", prefix, o.ID)
	if next.Email != "" {
		next.Email = address(next.ID)
	}
	r.offer(next, random)
}

// optOutByHand enters it again after a rollback, as no log has it.
func (r *run) optOutByHand(name, path string, stop *Stop, random *rand.Rand) bool {
	began := time.Now()
	if !r.enterOptOut(name, path, random) {
		return false
	}
	r.repeatIfForgotten(began, random, func(after Span, random *rand.Rand) {
		if !r.enterOptOut("opt_out_repeated", path, random) {
			r.t.Errorf("the opt-out of %s could not be repeated", path)
		}
		stop.lapse(after)
	})
	return true
}

// lapse records that it has just been repeated after that rollback.
func (s *Stop) lapse(after Span) {
	s.Lapses = append(s.Lapses, Span{after.Until, time.Now().Add(stopGrace)})
}

// enterOptOut asks until a replica confirms it, as support would.
func (r *run) enterOptOut(name, path string, random *rand.Rand) bool {
	return r.outlast(firstPause, func() bool {
		status, _ := r.call(http.MethodPut, "/v1/opt-outs/"+path, nil, random)
		if status == http.StatusOK {
			r.count(name)
		}
		return status == http.StatusOK
	})
}

// replyStop writes to any sender that the order's brand has had, and reports whether sendonce heard it.
func (r *run) replyStop(o order, random *rand.Rand) bool {
	r.mu.Lock()
	to := r.used[o.Brand][random.IntN(len(r.used[o.Brand]))]
	r.mu.Unlock()
	if !slices.Contains(r.senders(r.adopted.Load().generation), to) {
		r.count("stop_to_retired")
	}
	// The gateway obeys only the first of these, so the others put sendonce alone on trial.
	body := []string{"STOP", "Stop please", "No más mensajes"}[random.IntN(3)]
	reply, err := r.sim.Reply(simulator.Inbound{From: o.To, Body: body, Protocol: to.protocol, To: to.number, Lost: true})
	if err != nil {
		r.t.Error(err)
	}
	// Its webhook is lost, comes once or comes twice.
	acknowledged := false
	for range random.IntN(3) {
		status, err := r.sim.Webhook(reply.ID)
		acknowledged = acknowledged || err == nil && status/100 == 2
	}
	if acknowledged {
		r.count("stop_by_webhook")
		return true
	}
	store := customer.Of(ledger.New(r.pool, lifecycle.Timing{}))
	return r.outlast(time.Second, func() bool {
		_, err := store.Reply(r.t.Context(), reply.ID)
		if err == nil {
			r.count("stop_by_log")
		}
		return err == nil
	})
}

// outlast reports whether a try succeeded. While the faults last, every one may fail, so its patience runs only from their end.
func (r *run) outlast(pause time.Duration, try func() bool) bool {
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp) && sleep(r.t.Context(), pause); {
		if try() {
			return true
		}
		if pause = backoff.Next(pause, firstPause, longestPause); !r.faultsOver.Load() {
			giveUp = time.Now().Add(patience)
		}
	}
	return false
}

func address(noticeID string) string { return noticeID + "@customer.example" }
