package service

import (
	"context"
	"errors"

	"github.com/sendonce/sendonce/internal/edge/outbox"
)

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
	// A sweep counts once the next begins, by when another replica has stored the rows that it held. One that
	// failed counts too, so that the order service's outage stops no sending.
	var begunIn *string
	sweeping := func() {
		s.sweptIn.Store(begunIn)
		if standing := s.lastStanding(); !standing.Quiet() {
			begunIn = &standing.Era
		}
	}
	s.run(func(ctx context.Context) { s.outbox.Relay(ctx, s.log, s.mayUse(s.outbox.Address()), sweeping) })
	return nil
}

// outboxSwept reports whether the rows that waited while this process was down, or for a catch-up, have been taken in that era.
func (s *Service) outboxSwept(era string) bool {
	swept := s.sweptIn.Load()
	return s.outbox == nil || swept != nil && *swept == era || s.lastStanding().Refuses(s.outbox.Address())
}
