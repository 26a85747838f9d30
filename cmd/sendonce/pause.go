package main

import "github.com/spf13/cobra"

func pauseCommand(env environment) *cobra.Command {
	return &cobra.Command{
		Use:   "pause",
		Short: "Stop sending, on every replica",
		Long: `Stop posting pending notices, until resume. Notices are still taken and still
expire, attempts under way finish, and reconciling goes on. It works while no
service runs, and lasts over a restart.`,
		Example: `  sendonce pause
  sendonce cancel --prefix promo-
  sendonce resume`,
		Args: cobra.NoArgs,
		RunE: env.withLedger(setPaused(true, "Sending is paused. `sendonce resume` starts it again.")),
	}
}

func resumeCommand(env environment) *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "Start sending again after a pause",
		Example: `  sendonce resume`,
		Args:    cobra.NoArgs,
		RunE:    env.withLedger(setPaused(false, "Sending is resumed.")),
	}
}

func setPaused(paused bool, done string) action {
	return func(cmd *cobra.Command, _ []string, on installation) error {
		if err := on.ledger.SetPaused(cmd.Context(), paused); err != nil {
			return err
		}
		return printPage(cmd.OutOrStdout(), func(p *page) { p.row(done) })
	}
}
