package service

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"

	"github.com/sendonce/sendonce/internal/postgres"
)

// A queue moves at most its workers once per cooldown, and a new job waits for up to one.
const fetchCooldown = 10 * time.Millisecond

func (s *Service) addRiver(ctx context.Context) (err error) {
	host, _ := os.Hostname() // Only a label: the random part makes the id unique.
	// Every job bounds itself. This is a backstop, and tells River when to tidy up a dead process's jobs.
	jobTimeout := time.Minute + 6*s.ledger.Timing().LookupTimeout()
	jobs := &river.Config{
		ID:                   fmt.Sprintf("%.80s-%.8s", host, rand.Text()),
		Schema:               postgres.Schema,
		Logger:               s.slog("river"),
		PollOnly:             s.settings.PollOnly,
		FetchCooldown:        fetchCooldown,
		JobTimeout:           jobTimeout,
		RescueStuckJobsAfter: 2 * jobTimeout,
		Workers:              river.NewWorkers(),
		Queues:               map[string]river.QueueConfig{},
	}
	if err := s.addWork(jobs); err != nil {
		return err
	}
	if err := s.addWebhooks(ctx, jobs); err != nil {
		return err
	}
	s.river, err = river.NewClient(riverpgxv5.New(s.ledger.Pool()), jobs)
	return err
}

func (s *Service) startWork(ctx context.Context) error {
	if s.noWork {
		return nil
	}
	if err := s.prepareWork(ctx); err != nil {
		return err
	}
	// Cancelling this context would cancel the jobs in flight, so only Stop ends River.
	return s.river.Start(context.WithoutCancel(ctx))
}

// slog sends a library's log through zap. Its routine lines say nothing that ours do not.
func (s *Service) slog(name string) *slog.Logger {
	log := s.log
	if log.Level() == zap.InfoLevel {
		log = log.WithOptions(zap.IncreaseLevel(zap.WarnLevel))
	}
	return slog.New(zapslog.NewHandler(log.Core(), zapslog.WithName(name), zapslog.AddStacktraceAt(slog.LevelError+1)))
}
