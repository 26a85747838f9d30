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

// Callbacks are dropped too, or they would settle these before there was anything to show.
var (
	vanished = scene{"vanished", "+12025550104", "the request never arrives", simulator.Vanish()}
	scenes   = []scene{
		{"healthy", "+12025550101", "nothing goes wrong", simulator.Normal()},
		{"lost-reply", "+12025550102", "sent, but the reply is lost", simulator.LoseReply().And(simulator.DropCallbacks())},
		{"slow-gateway", "+12025550103", "sent after we stopped waiting", simulator.AcceptLate(slowGateway).And(simulator.DropCallbacks())},
		vanished,
		{"bad-number", "+12025550105", "the gateway refuses the number", simulator.Refuse(simulator.CodeInvalidNumber)},
	}
	control = scene{"next-order", "+12025550106", "shows that the log is up to date", simulator.Normal()}
)

var morals = map[simulator.Protocol]string{
	simulator.Twilio: "Twilio has no idempotency key, so the vanished request was only looked for, never posted again.\n" +
		"To resend it is the shop's choice. Compare --gateway bird.",
	simulator.Bird: "Bird honours idempotency keys, so the vanished request was safely posted again, and arrived.\n" +
		"Twilio has none: there a second post could be a second text, so it ends not_sent/absent.",
}

// play runs the scenes to their end, or to the limit, and prints the table.
func (s *stage) play(ctx context.Context, limit time.Duration) error {
	if s.protocol == simulator.Bird {
		// On Bird only a slow log keeps a notice unconfirmed for long enough to page.
		s.sim.SetReadHook(func(read simulator.Request) simulator.ReadFault {
			if read.Operation == simulator.List {
				select {
				case <-s.onCall.paged:
				case <-ctx.Done():
				}
			}
			return simulator.ReadFault{}
		})
	}
	s.began, s.told = time.Now(), map[string]int{}
	played := slices.Clone(scenes)
	if err := s.offer(ctx, played...); err != nil {
		return err
	}

	var late error
	var records []ledger.Record
	err := s.follow(ctx, func() (done bool, err error) {
		if records, err = s.read(ctx, played); err != nil {
			return false, err
		}
		if len(played) == len(scenes) && s.onCall.wasPaged() && slices.ContainsFunc(records, s.needsControl) {
			played = append(played, control)
			return false, s.offer(ctx, control)
		}
		if s.onCall.backAsleep() && !slices.ContainsFunc(records, unfinished) {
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
	if err := errors.Join(s.table(played, records), late); err != nil {
		return err
	}
	fmt.Fprintf(s.out, "\nThe ledger and the phones agree, and nobody was texted twice.\n%s\n", morals[s.protocol])
	return nil
}

// needsControl reports whether a new notice would now prove the gateway's log complete for this one.
func (s *stage) needsControl(r ledger.Record) bool {
	return s.protocol == simulator.Twilio && r.ID == vanished.id && r.State.InDoubt() && time.Since(*r.LastPost) > settle*3/4
}

func unfinished(r ledger.Record) bool { return !r.State.Closed() || r.State == notice.Accepted }

func (s *stage) offer(ctx context.Context, scenes ...scene) error {
	var notices []notice.Notice
	for _, scene := range scenes {
		s.sim.Script(scene.phone, scene.fault)
		notices = append(notices, notice.Notice{
			ID: scene.id, To: scene.phone, Text: "Your order 1" + scene.phone[len(scene.phone)-3:] + " has shipped.",
		})
	}
	_, err := enqueue.ManyTx(ctx, s.service.Ledger().Pool(), notices)
	return err
}

func (s *stage) read(ctx context.Context, scenes []scene) (records []ledger.Record, err error) {
	records = make([]ledger.Record, len(scenes))
	for i, scene := range scenes {
		if records[i], err = s.service.Ledger().Get(ctx, scene.id); err != nil {
			return nil, err
		}
	}
	return records, nil
}
