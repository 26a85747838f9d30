package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/notice"
)

const homePoll = time.Second

// watchHome must come before anything goes outward. It keeps the ledger's sign of life, and notices a rollback or a move.
func (s *Service) watchHome(ctx context.Context) error {
	outlets := map[string]string{"SENDONCE_WEBHOOK_URL": s.settings.WebhookURL}
	if s.outbox != nil {
		outlets["SENDONCE_OUTBOX_URL"] = s.outbox.Address()
	}
	process := home.Process{
		Addresses: []string{home.AddressOf(s.ledger.Pool().Config().ConnConfig), s.settings.PublicURL}, Outlets: slices.Collect(maps.Values(outlets)),
	}
	refusal := func() error {
		for setting, outlet := range outlets {
			if s.lastStanding().Refuses(outlet) {
				return fmt.Errorf("%s: this ledger is a copy, and that is its original's; unset it, or give the copy one of its own", setting)
			}
		}
		return nil
	}
	s.standing.Store(&home.Standing{})
	if err := s.checkHome(ctx, process); err != nil {
		return fmt.Errorf("check where the ledger lives: %w", err)
	}
	s.run(func(ctx context.Context) {
		var complaint sync.Once
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(homePoll):
			}
			turn, cancel := context.WithTimeout(ctx, 5*homePoll)
			_ = s.checkHome(turn, process) // Publishing reports a database that fails, and every write makes its own check.
			cancel()
			if err := refusal(); err != nil {
				complaint.Do(func() { s.log.Error("a setting is refused", zap.Error(err)) })
			}
		}
	})
	return refusal()
}

func (s *Service) checkHome(ctx context.Context, process home.Process) error {
	standing, err := home.Of(s.ledger).Check(ctx, process)
	if err != nil || s.standing.Swap(&standing).Halt == standing.Halt {
		return err
	}
	switch standing.Halt {
	case notice.WaitMoved:
		s.log.Warn(home.ErrMoved.Error(), zap.String("sign", standing.Moved.Words()))
	case notice.WaitCatchingUp:
		s.log.Info("the database may have forgotten posts, so sending waits until the gateway's log has been read", zap.Time("since", standing.Mark))
	default:
		s.log.Info("sending goes on")
	}
	return nil
}

func (s *Service) lastStanding() home.Standing { return *s.standing.Load() }

// mayUse returns whether the outbox or the webhook URL may be used at the moment.
func (s *Service) mayUse(outlet string) func() bool {
	return func() bool {
		standing := s.lastStanding()
		return !standing.Quiet() && !standing.Refuses(outlet)
	}
}
