package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/lab/demo"
)

func demoCommand() *cobra.Command {
	var options demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show sendonce at work on a simulated gateway, with no set-up",
		Long: `Start a private Postgres, a simulated gateway and the real service. Play a lost
reply, a slow gateway, a vanished request, a bad number and, on Twilio, a failover
to Bird. Play a template, a reply, a STOP, a landline that gets an email, and a
database that is rolled back to a snapshot.
Compare what sendonce says with what the customers received, and its report with
what the gateway charged. Automatic resends are on. Then stay up until Ctrl-C,
with the console, phones to reply from, and a sample notice in every state.

The demo ignores your settings, sends no real text, and leaves nothing behind.`,
		Example: `  sendonce demo
  sendonce demo --once --gateway bird`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The Postgres driver reads PGOPTIONS and its kin for itself.
			for _, entry := range os.Environ() {
				if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PG") {
					if err := os.Unsetenv(name); err != nil {
						return err
					}
				}
			}
			options.Gateway = strings.ToLower(strings.TrimSpace(options.Gateway))
			return demo.Run(cmd.Context(), cmd.OutOrStdout(), options)
		},
	}
	cmd.Flags().BoolVar(&options.Once, "once", false, "exit after the table, non-zero if sendonce and the phones disagree")
	cmd.Flags().StringVar(&options.Gateway, "gateway", "twilio", "the gateway to simulate: twilio or bird")
	return cmd
}
