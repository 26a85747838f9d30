package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// scene is one notice, and what its first post meets.
type scene struct {
	id, phone, story string
	fault            simulator.Fault
}

// failover is played on Twilio, which has Bird as its spare route. Its fault meets every post to Twilio.
var failover = scene{"failover", "+12025550106", "Twilio refuses, so Bird sends", simulator.Refuse(codeSenderUnusable)}

const codeSenderUnusable = 21606

// Callbacks are dropped too, or they would end these doubts before there was anything to show.
var scenes = []scene{
	{"healthy", "+12025550101", "nothing goes wrong", simulator.Normal()},
	{"lost-reply", "+12025550102", "sent, but the reply is lost", simulator.LoseReply().And(simulator.DropCallbacks())},
	{"slow-gateway", "+12025550103", "sent after we stopped waiting", simulator.AcceptLate(slowGateway).And(simulator.DropCallbacks())},
	{"vanished", "+12025550104", "the request never arrives", simulator.Vanish()},
	{"bad-number", "+12025550105", "the gateway refuses the number", simulator.Refuse(simulator.CodeInvalidNumber)},
}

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
	s.began, s.told = time.Now(), map[string]int{}
	if s.scenes = scenes; s.protocol == simulator.Twilio {
		s.scenes = append(slices.Clip(scenes), failover)
		s.sim.SetFaults(func(post simulator.Request) simulator.Fault {
			if post.To == failover.phone && post.Protocol == simulator.Twilio {
				return failover.fault
			}
			return simulator.Normal()
		})
	}
	if err := s.offer(ctx); err != nil {
		return err
	}
	var late error
	var chains [][]ledger.Record
	err := s.follow(ctx, func() (done bool, err error) {
		if chains, err = s.read(ctx); err != nil {
			return false, err
		}
		if !slices.ContainsFunc(slices.Concat(chains...), unfinished) {
			return true, nil
		}
		if time.Since(s.began) > limit {
			late = fmt.Errorf("the demo did not finish within %s; the machine may be too busy", limit)
		}
		return late != nil, nil
	})
	if err != nil {
		return err
	}
	if err := errors.Join(s.table(chains), late); err != nil {
		return err
	}
	verdict := "\nThe ledger and the phones agree, and nobody was texted twice."
	if !s.onCall.wasPaged() {
		verdict += " On-call was not woken."
	}
	fmt.Fprintf(s.out, "%s\n%s\n", verdict, morals[s.protocol])
	return nil
}

func unfinished(r ledger.Record) bool { return !r.State.Closed() || r.State == notice.Accepted }

func (s *stage) offer(ctx context.Context) error {
	var notices []notice.Notice
	for _, scene := range s.scenes {
		s.sim.Script(scene.phone, scene.fault)
		notices = append(notices, notice.Notice{
			ID: scene.id, To: scene.phone, Text: "Your order 1" + scene.phone[len(scene.phone)-3:] + " has shipped.",
		})
	}
	_, err := enqueue.ManyTx(ctx, s.service.Ledger().Pool(), notices)
	return err
}

// read returns each scene's notice with its resends.
func (s *stage) read(ctx context.Context) (chains [][]ledger.Record, err error) {
	for _, scene := range s.scenes {
		story, err := s.service.Ledger().Story(ctx, scene.id)
		if err != nil {
			return nil, err
		}
		chains = append(chains, story.Records)
	}
	return chains, nil
}
