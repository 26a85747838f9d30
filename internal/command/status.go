package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ops/status"
)

type statusReport status.Report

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
		RunE: env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
			read, err := status.Read(cmd.Context(), on.ledger, on.settings)
			if err != nil {
				return err
			}
			if err := answer(cmd, read, statusReport(read).print); err != nil {
				return err
			}
			if read.OutboxError != "" {
				return errors.New("the outbox cannot be read, so more customers may be waiting")
			}
			if check && len(read.Alarms) > 0 {
				return errors.New("paging: " + counted(len(read.Alarms), "alarm"))
			}
			return nil
		}),
	})
	command.Flags().BoolVar(&check, "check", false, "exit non-zero while an alarm pages")
	return command
}
