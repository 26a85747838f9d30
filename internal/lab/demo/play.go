package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

var morals = map[simulator.Protocol]string{
	simulator.Twilio: "Twilio has no idempotency key, so the vanished request was only looked for, never posted again.\n" +
		"Once the log listed a later text and not this one, it was proved absent and resent as a new notice.\n" +
		"By default that resend is left to a person. Only a post that is proved unsent fails over.\n" +
		"Compare --gateway bird.",
	simulator.Bird: "Bird honours idempotency keys, so the vanished request was safely posted again, and arrived.\n" +
		"Twilio has none: there it must be proved absent before it is resent.",
}

// play runs the scenes to their end, or to the limit, and prints the table.
func (s *stage) play(ctx context.Context, limit time.Duration) error {
	s.began, s.told, s.offered, s.scenes = time.Now(), map[string]int{}, map[string]bool{}, scenesOn(s.protocol)
	s.sim.SetFaults(func(post simulator.Request) simulator.Fault {
		if post.To == failover.phone && post.Protocol == simulator.Twilio {
			return failover.fault
		}
		return simulator.Normal()
	})
	if err := s.offer(ctx, false); err != nil {
		return err
	}
	var late error
	var now progress
	err := s.follow(ctx, func() (done bool, err error) {
		if now, err = s.advance(ctx); err != nil || now.done {
			return now.done, err
		}
		if time.Since(s.began) > limit {
			late = fmt.Errorf("the demo did not finish within %s; the machine may be too busy", limit)
		}
		return late != nil, nil
	})
	if err != nil {
		return err
	}
	if err := errors.Join(s.table(now.chains), late); err != nil {
		return err
	}
	fmt.Fprintln(s.out)
	if err := s.tellCost(now.bill); err != nil {
		return err
	}
	verdict := "The ledger and the phones agree, and no notice was sent twice."
	if !s.onCall.wasPaged() {
		verdict += " On-call was not woken."
	}
	fmt.Fprintf(s.out, "%s\n%s\n", verdict, morals[s.protocol])
	return nil
}

// progress is how far the story has come.
type progress struct {
	// chains holds each scene's notice with its successors, and nothing for one that is yet to be offered.
	chains [][]readback.Record
	bill   report.ReportRow
	done   bool
}

// advance reads the ledger, and plays whatever waited for what it shows.
func (s *stage) advance(ctx context.Context) (now progress, err error) {
	if now.chains, err = s.read(ctx); err != nil {
		return now, err
	}
	if now.bill, err = s.bill(ctx); err != nil {
		return now, err
	}
	if heard, err := s.answer(ctx, now.chains); err != nil || !heard {
		return now, err
	}
	if len(s.offered) < len(s.scenes) {
		return now, s.offer(ctx, true)
	}
	now.done = !slices.ContainsFunc(slices.Concat(now.chains...), unfinished)
	return now, nil
}

// unfinished waits for a text's delivery and its price. A mail gets no further than accepted.
func unfinished(r readback.Record) bool {
	return !r.State.Closed() || r.Channel == notice.SMS && r.MessageID != "" && (r.State == notice.Accepted || r.Price == "")
}

func (s *stage) offer(ctx context.Context, afterStop bool) error {
	var notices []notice.Notice
	for _, scene := range s.scenes {
		if scene.afterStop == afterStop {
			s.sim.Script(scene.phone, scene.fault)
			// On a busy machine a refusal can come too late to be heard, and the resend must meet it too.
			if scene.id != failover.id {
				s.sim.SetRefusal(scene.phone, scene.fault)
			}
			if s.offered[scene.id] = true; scene.fulfillment != 0 {
				if err := s.fulfil(ctx, scene); err != nil {
					return err
				}
				continue
			}
			for _, id := range scene.ids() {
				n := scene.notice()
				n.ID = id
				notices = append(notices, n)
			}
			if scene.withdrawn {
				notices = append(notices, notice.Notice{ID: scene.id + "-by", Parcel: scene.parcel, Withdraw: true})
			}
		}
	}
	_, err := enqueue.ManyTx(ctx, s.service.Ledger().Pool(), notices)
	return err
}

func (s *stage) read(ctx context.Context) ([][]readback.Record, error) {
	chains := make([][]readback.Record, len(s.scenes))
	for i, scene := range s.scenes {
		if !s.offered[scene.id] {
			continue
		}
		for _, id := range scene.ids() {
			story, err := readback.Of(s.service.Ledger()).Story(ctx, id)
			if err != nil {
				return nil, err
			}
			chains[i] = append(chains[i], story.Records...)
		}
	}
	return chains, nil
}
