package worker

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/internal/tracing"
)

// render gives a notice the text that it still needs, or has it wait for its template. It reports whether the notice may go on.
func (s *sender) render(e *lifecycle.Entry) bool {
	if !e.Unrendered() && !e.MayReword() {
		return true
	}
	text, err := s.templates.Text(wordingOf(e))
	switch {
	case err == nil:
		e.Render(text)
	case e.Unrendered():
		e.Lack(err.Error())
	}
	// An edit that breaks the template leaves the last good text.
	return !e.Unrendered()
}

// keepText stores a text whose first attempt has been put off, so that the waiting notice shows it.
// If that fails, the job's next run renders it again.
func (s *sender) keepText(ctx context.Context, e *lifecycle.Entry) {
	if !e.KeepText() {
		return
	}
	if err := s.ledger.Save(ctx, e); err != nil && !errors.Is(err, ledger.ErrStale) && ctx.Err() == nil {
		s.log.Warn("the rendered text was not stored", zap.String("notice_id", e.ID), tracing.Field(ctx), zap.Error(err))
	}
}

func wordingOf(e *lifecycle.Entry) templates.Request {
	return templates.Request{Brand: e.Brand, Name: e.Template, Locale: e.Locale, Data: e.Data}
}
