package demo

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// sample is a notice that gives the console something to show.
type sample struct {
	state notice.State
	fault simulator.Fault
	// A scheduled sample is not posted by the service. If it is staged, that change puts it in its state.
	scheduled bool
	staged    func(*lifecycle.Entry) error
}

// The service would end a real doubt within seconds, so those two states are staged.
var samples = []sample{
	{state: notice.Delivered},
	{state: notice.Accepted, fault: simulator.StaySent()},
	{state: notice.Undelivered, fault: simulator.Undelivered(30003)},
	{state: notice.NotSent, fault: simulator.Refuse(21610)},
	{state: notice.Pending, scheduled: true},
	{state: notice.Sending, scheduled: true, staged: toldToWait},
	{state: notice.Unconfirmed, scheduled: true, staged: timedOut(false)},
}

// retired is an account whose log the service cannot read, so only an operator can end a doubt on it.
var retired = gateway.Contract{Name: "twilio", Account: "retired"}

func timedOut(retry bool) func(*lifecycle.Entry) error {
	return func(e *lifecycle.Entry) error {
		attempt, err := e.Begin(retired, e.JobID, false)
		e.Fail(attempt, &gateway.Error{Class: gateway.Unknown, Detail: "the gateway did not answer in time"}, retry)
		return err
	}
}

func toldToWait(e *lifecycle.Entry) error {
	if err := timedOut(true)(e); err != nil {
		return err
	}
	attempt, err := e.Begin(retired, e.JobID, false)
	e.Fail(attempt, &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, Detail: "too many requests", RetryAfter: time.Hour}, true)
	return err
}

// addSamples returns once each sample is in its state. They are not narrated.
func (s *stage) addSamples(ctx context.Context) error {
	store := s.service.Ledger()
	notices := make([]notice.Notice, len(samples))
	for i, one := range samples {
		order := fmt.Sprint(2001 + i)
		notices[i] = notice.Notice{ID: "order-" + order, Order: "#" + order, To: fmt.Sprint("+120255501", 11+i), Text: "Your order " + order + " has shipped."}
		if one.scheduled {
			notices[i].SendAfter = notice.At(time.Now().Add(9 * time.Hour))
		} else {
			s.sim.Script(notices[i].To, one.fault)
		}
		s.told[notices[i].ID] = math.MaxInt
	}
	if _, err := enqueue.ManyTx(ctx, store.Pool(), notices); err != nil {
		return err
	}
	for i, one := range samples {
		if one.staged == nil {
			continue
		}
		if _, err := store.Change(ctx, notices[i].ID, one.staged); err != nil {
			return err
		}
	}
	// On a busy machine a sample can end elsewhere, which is no reason to keep the console back.
	deadline := time.Now().Add(playLimit)
	return s.follow(ctx, func() (bool, error) {
		for i, one := range samples {
			if record, err := readback.Of(store).Get(ctx, notices[i].ID); err != nil || record.State != one.state {
				return time.Now().After(deadline), err
			}
		}
		return true, nil
	})
}
