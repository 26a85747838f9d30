package service

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"

	"github.com/sendonce/sendonce/internal/postgres"
)

// A queue moves at most its workers once per cooldown, and a new job waits for up to one. A shorter one makes more and smaller fetches.
const fetchCooldown = 7 * time.Millisecond

func (s *Service) addRiver(ctx context.Context) error {
	jobs, err := s.riverConfig(ctx)
	if err != nil {
		return err
	}
	s.queues = slices.Sorted(maps.Keys(jobs.Queues))
	driver, err := postgres.NewRiverDriver(ctx, s.ledger.Pool())
	if err != nil {
		return err
	}
	s.onClose(driver.Close)
	s.river, err = river.NewClient(&sharedPolls{RiverDriver: driver, ledger: s.ledger, pollOnly: jobs.PollOnly}, jobs)
	return err
}

func (s *Service) riverConfig(ctx context.Context) (*river.Config, error) {
	// Behind a pooler, a LISTEN would stay on a connection that goes on to serve the shop.
	pooled, err := postgres.Pooled(ctx, s.ledger.Pool())
	if err != nil {
		return nil, err
	}
	if pooled && !s.settings.PollOnly {
		s.log.Info("a connection pooler stands before the database, so jobs are polled for, as with SENDONCE_POLL_ONLY")
	}
	host, _ := os.Hostname() // Only a label: the random part makes the id unique.
	// Every job bounds itself. This is a backstop, and tells River when to tidy up a dead process's jobs.
	jobTimeout := time.Minute + 6*s.ledger.Timing().LookupTimeout()
	jobs := &river.Config{
		ID:                   fmt.Sprintf("%.80s-%s", host, s.id),
		Schema:               postgres.Schema,
		Logger:               s.slog("river"),
		PollOnly:             pooled,
		FetchCooldown:        fetchCooldown,
		JobTimeout:           jobTimeout,
		RescueStuckJobsAfter: 2 * jobTimeout,
		Workers:              river.NewWorkers(),
		Queues:               map[string]river.QueueConfig{},
		// River's nightly reindex would meet the nightly dump, give up, and leave an invalid index behind.
		// Vacuum reuses the indexes' pages, so without it they only stay as large as the largest backlog made them.
		ReindexerIndexNames: []string{},
	}
	if err := s.addWork(jobs); err != nil {
		return nil, err
	}
	return jobs, s.addWebhooks(ctx, jobs)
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
