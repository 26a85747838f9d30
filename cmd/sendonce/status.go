package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

type statusReport struct {
	ledger.Status
	// Waiting is the pending notices plus the outbox rows. It is nil if the outbox cannot be read.
	Waiting *int64 `json:"waiting"`
	// Outbox is nil when the outbox is off or cannot be read.
	Outbox      *outboxCounts `json:"outbox"`
	OutboxError string        `json:"outbox_error,omitempty"`
	// Alarms holds the pages alone, so that a script which watches it wakes nobody for a warning.
	Alarms   []alarm.Alarm `json:"alarms"`
	Warnings []alarm.Alarm `json:"warnings"`
}

func statusCommand(env environment) *cobra.Command {
	var check bool
	command := addJSONFlag(&cobra.Command{
		Use:   "status",
		Short: "Count the notices, and say what holds sending back",
		Long: `Count the notices in each state, and say whether sending is paused or held and
which alarms fire. "Waiting" is the customers whose text or mail has not gone:
pending notices, and outbox rows that have not been taken in yet. Mail, replies,
Shopify's skipped webhooks and today's cost have a line when there are any.

An ALARM pages: a person can do something now. A WARNING wakes nobody.

It exits non-zero if it cannot read the database or the outbox and, with --check,
while an alarm pages. A warning never fails it.`,
		Example: `  sendonce status
  sendonce status --json | jq .counts.unconfirmed
  sendonce status --check`,
		Args: cobra.NoArgs,
		RunE: env.withLedger(func(cmd *cobra.Command, _ []string, on installation) error {
			status, err := readStatus(cmd.Context(), on)
			if err != nil {
				return err
			}
			if err := report(cmd, status, status.print); err != nil {
				return err
			}
			if status.OutboxError != "" {
				return errors.New("the outbox cannot be read, so more customers may be waiting")
			}
			if check && len(status.Alarms) > 0 {
				return errors.New("paging: " + counted(int64(len(status.Alarms)), "alarm"))
			}
			return nil
		}),
	})
	command.Flags().BoolVar(&check, "check", false, "exit non-zero while an alarm pages")
	return command
}

func readStatus(ctx context.Context, on installation) (s statusReport, err error) {
	if s.Status, err = on.ledger.Status(ctx); err != nil {
		return s, err
	}
	waiting := s.Counts[notice.Pending]
	s.Waiting = &waiting
	if s.Outbox, err = on.countOutbox(ctx); err != nil {
		s.Waiting, s.OutboxError = nil, err.Error()
	} else if s.Outbox != nil {
		waiting += s.Outbox.Waiting
	}
	alarms := alarm.Evaluate(s.Status, alarm.Thresholds{PageCount: on.settings.PageCount, PageAge: on.settings.PageAge})
	if s.Outbox != nil {
		alarms = append(alarms, alarm.EvaluateOutbox(s.Now, alarm.OutboxStatus{Waiting: s.Outbox.Waiting, Oldest: s.Outbox.Oldest, Stuck: s.Outbox.Stuck})...)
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
