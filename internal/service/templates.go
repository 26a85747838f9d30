package service

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/templates"
)

// templatePoll is how soon a mended template releases the notices that wait for it. New notices see an edit at once.
const templatePoll = time.Second

// wakeAfterPolls says when waiting notices are woken after an edit. The first wake misses a job that is still
// running with the old template, which would then sleep for minutes.
var wakeAfterPolls = []int{0, 2, 15}

// addTemplates refuses only a folder that cannot be read. A broken template holds its own notices, and must not hold the rest.
func (s *Service) addTemplates(context.Context) error {
	if s.templates = templates.Open(s.settings.Templates); s.templates == nil {
		return nil
	}
	report, err := s.checkTemplates()
	if err != nil {
		return err
	}
	s.logTemplates(report, zap.ErrorLevel)
	s.run(func(ctx context.Context) { s.watchTemplates(ctx, report) })
	return nil
}

func (s *Service) checkTemplates() (templates.Report, error) {
	return s.templates.Check(slices.Collect(maps.Keys(s.routes.Brands)))
}

func (s *Service) logTemplates(report templates.Report, broken zapcore.Level) {
	s.log.Info("read the templates", zap.Int("files", report.Files))
	for _, problem := range report.Broken {
		s.log.Log(broken, "notices that need this template will wait until it is mended", zap.String("problem", problem))
	}
	for _, problem := range report.Doubts {
		s.log.Warn("the templates may not be as they were meant", zap.String("problem", problem))
	}
}

// watchTemplates checks the folder again whenever it has changed, and wakes the notices that lack something.
func (s *Service) watchTemplates(ctx context.Context, last templates.Report) {
	ticker := time.NewTicker(templatePoll)
	defer ticker.Stop()
	var wakes []int
	for polls := 0; ; polls++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch report, err := s.checkTemplates(); {
		case report.Version == last.Version:
		case err != nil:
			s.log.Warn("notices that need a template will wait", zap.Error(err))
			last = report
		default:
			// It is only a warning, because the file may be in the middle of being saved.
			s.logTemplates(report, zap.WarnLevel)
			last, wakes, polls = report, wakeAfterPolls, 0
		}
		if s.noWork || len(wakes) == 0 || polls < wakes[0] {
			continue
		}
		if err := rivertable.Of(s.ledger).WakeUnconfigured(ctx); err == nil {
			wakes = wakes[1:]
		} else if ctx.Err() == nil {
			s.log.Warn("could not wake the notices that wait for a template", zap.Error(err))
		}
	}
}
