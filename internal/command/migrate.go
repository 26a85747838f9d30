package command

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/migrations"
)

func migrateCommand(env environment) *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade the database schema",
		Long: `Create or upgrade the schema "sendonce" in DATABASE_URL. For an upgrade, back up
and stop every replica first: the older build cannot use the new schema, and there
is no way back. It is safe to run again, and from several places at once. The shop's
offers by Go, SQL and outbox go on meanwhile: it waits only briefly for a table's
lock, and tries again for up to five minutes. A long step shows its progress, and
goes on from there if it is interrupted.`,
		Example: `  DATABASE_URL=postgres://localhost/shop sendonce migrate`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(env, config.NeedDatabase)
			if err != nil {
				return err
			}
			if err := checkOutbox(cmd, settings); err != nil {
				return err
			}
			everySecond := rate.Sometimes{Interval: time.Second}
			var last int64
			if err := migrations.UpWithProgress(cmd.Context(), settings.DatabaseURL, func(moved, total int64) {
				last = moved
				everySecond.Do(func() { cmd.PrintErrf("Moved %d of about %d notices.\n", moved, total) })
			}); err != nil {
				return err
			}
			if last > 0 {
				cmd.PrintErrf("Moved all %d.\n", last)
			}
			return printPage(cmd.OutOrStdout(), func(p *page) { p.row("The schema is up to date.") })
		},
	}
}

// checkOutbox only warns of an outbox that cannot be read, because its database may be down, or its table not made yet.
func checkOutbox(cmd *cobra.Command, settings config.Config) error {
	if settings.OutboxURL == "" {
		return nil
	}
	err := outbox.Check(cmd.Context(), settings.OutboxURL, settings.PollOnly)
	if err == nil || errors.Is(err, outbox.ErrUnfit) {
		return err
	}
	_, err = fmt.Fprintln(cmd.ErrOrStderr(), "sendonce: the outbox was not checked:", plain(err.Error()))
	return err
}
