package service

import (
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/internal/edge/outbox"
)

// outboxPatience bounds the wait for an outbox that cannot be read, so that the order service's outage does not stop the sending.
const outboxPatience = time.Minute

// addOutbox relays under --no-work too, because the outbox is a door and not a job.
func (s *Service) addOutbox(ctx context.Context) (err error) {
	if s.settings.OutboxURL == "" {
		return nil
	}
	// The order service's database may be down, or lack its table for now. The relay says so, and waits.
	if err := outbox.Check(ctx, s.settings.OutboxURL, s.settings.PollOnly); errors.Is(err, outbox.ErrUnfit) {
		return err
	}
	if s.outbox, err = outbox.Open(ctx, s.settings.OutboxURL, s.ledger, s.settings.PollOnly); err != nil {
		return err
	}
	s.onClose(s.outbox.Close)
	s.actions.SearchOutbox = s.outbox.All
	s.run(func(ctx context.Context) { s.outbox.Relay(ctx, s.log, s.mayUse(s.outbox.Address()), s.watchSweeps()) })
	return nil
}

// watchSweeps records the era of each whole sweep. That counts once the next begins, by when another replica has stored the rows that it held.
func (s *Service) watchSweeps() func(sweep func() error) error {
	var era *string
	var failingSince time.Time
	return func(sweep func() error) error {
		s.sweptIn.Store(era)
		standing := s.lastStanding()
		err := sweep()
		if err == nil {
			failingSince = time.Time{}
		} else if failingSince.IsZero() {
			failingSince = time.Now()
		}
		if !standing.Quiet() && (err == nil || time.Since(failingSince) > outboxPatience) {
			era = &standing.Era
		}
		return err
	}
}

// outboxSwept reports whether the rows that waited while this process was down, or for a catch-up, have been taken in that era, or waited for in vain.
func (s *Service) outboxSwept(era string) bool {
	swept := s.sweptIn.Load()
	return s.outbox == nil || swept != nil && *swept == era || s.lastStanding().Refuses(s.outbox.Address())
}
