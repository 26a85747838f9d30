// Package status reads how an installation fares: its ledger, its outbox and its alarms.
package status

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// outboxPatience keeps an order database that hangs from holding back what the ledger has to say.
const outboxPatience = 30 * time.Second

type Report struct {
	report.Status
	// Waiting is the pending notices plus the outbox rows. It is nil if the outbox cannot be read.
	Waiting *int64 `json:"waiting"`
	// Outbox is nil when the outbox is off or cannot be read.
	Outbox      *outbox.Summary `json:"outbox"`
	OutboxError string          `json:"outbox_error,omitempty"`
	// Alarms holds the pages alone, so that a script which watches it wakes nobody for a warning.
	Alarms   []alarm.Alarm `json:"alarms"`
	Warnings []alarm.Alarm `json:"warnings"`
}

// Read fails only for the ledger. An outbox that cannot be read is in the report.
func Read(ctx context.Context, book *ledger.Ledger, settings config.Config) (s Report, err error) {
	if s.Status, err = report.Of(book).Status(ctx); err != nil {
		return s, err
	}
	waiting := s.Counts[notice.Pending]
	s.Waiting = &waiting
	if s.Outbox, err = Outbox(ctx, book, settings); err != nil {
		s.Waiting, s.OutboxError = nil, err.Error()
	} else if s.Outbox != nil {
		waiting += s.Outbox.Waiting
	}
	alarms := alarm.Evaluate(s.Status, alarm.Thresholds{PageCount: settings.PageCount, PageAge: settings.PageAge})
	if s.Outbox != nil {
		alarms = append(alarms, alarm.EvaluateOutbox(s.Now, alarm.OutboxOf(*s.Outbox, s.Home.Quiet()))...)
	}
	s.Alarms, s.Warnings = []alarm.Alarm{}, []alarm.Alarm{}
	for _, a := range alarms {
		if a.Severity == alarm.Page {
			s.Alarms = append(s.Alarms, a)
		} else {
			s.Warnings = append(s.Warnings, a)
		}
	}
	return s, nil
}

// Outbox counts the outbox's rows. It returns nil when the outbox is off.
func Outbox(ctx context.Context, book *ledger.Ledger, settings config.Config) (*outbox.Summary, error) {
	if settings.OutboxURL == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, outboxPatience)
	defer cancel()
	box, err := outbox.Open(ctx, settings.OutboxURL, book, settings.PollOnly)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	summary, err := box.Summary(ctx)
	if err != nil {
		return nil, err
	}
	return &summary, nil
}
