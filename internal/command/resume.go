package command

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/parse"
)

func resumeCommand(env environment) *cobra.Command {
	cmd := withPauseFlags(env, false, &cobra.Command{
		Use:   "resume",
		Short: "Start sending again after a pause, a restore or a copy",
		Long: `End one pause. Name the brand or the route that the pause named.

A ledger that was restored or copied sends nothing until you say which it is. With
--real it first reads the gateway's log for what it has forgotten, so that nobody is
texted twice. With --copy it cancels its open notices, and is a ledger of its own.`,
		Example: `  sendonce resume
  sendonce resume --route main
  sendonce resume --real
  sendonce resume --copy`,
	})
	word := home.Real{By: operatorName()}
	flags := cmd.Flags()
	isReal := flags.Bool("real", false, "this is the ledger that texts customers: catch up, and then send")
	isCopy := flags.Bool("copy", false, "this is a copy, as for staging: cancel its open notices, and announce nothing of them")
	flags.BoolVar(&word.NothingLost, "nothing-lost", false, "with --real, skip the catch-up: after a major upgrade of Postgres, or if the log cannot be read")
	flags.Func("since", "with --real, catch up from this `time`, as after a total loss: "+timeForms, func(typed string) (err error) {
		if word.Since, err = parse.Flags.Time(typed, time.Now()); word.Since.After(time.Now()) {
			return errors.New("is in the future")
		}
		return err
	})
	takeOnce(cmd, "since")
	cmd.MarkFlagsMutuallyExclusive("real", "copy", "brand")
	cmd.MarkFlagsMutuallyExclusive("real", "copy", "route")
	cmd.MarkFlagsMutuallyExclusive("since", "nothing-lost")

	endPause := cmd.RunE
	declare := env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
		said, err := operator.Actions{Ledger: on.ledger}.Declare(cmd.Context(), *isCopy, word)
		if err != nil {
			return err
		}
		lines, err := withPauses(cmd.Context(), on.ledger, said)
		if err != nil {
			return err
		}
		return printPage(cmd.OutOrStdout(), func(p *page) { p.row(strings.Join(lines, " ")) })
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !*isReal && (word.NothingLost || !word.Since.IsZero()):
			return errors.New("--since and --nothing-lost have a use only with --real")
		case *isReal || *isCopy:
			return declare(cmd, args)
		}
		return endPause(cmd, args)
	}
	return cmd
}
