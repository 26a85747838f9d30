package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

func pauseCommand(env environment) *cobra.Command {
	return withPauseFlags(env, true, &cobra.Command{
		Use:   "pause",
		Short: "Stop sending, on every replica",
		Long: `Stop sending until "sendonce resume": everything, one brand, or one route. A brand
whose route is paused sends through its next one.

Sends under way finish. New notices are still taken, old ones still expire, and those
in doubt are still looked up. A pause works while no service runs, and lasts over a restart.`,
		Example: `  sendonce pause
  sendonce pause --brand acme
  sendonce pause --route main`,
	})
}

func withPauseFlags(env environment, paused bool, cmd *cobra.Command) *cobra.Command {
	var brand, route string
	cmd.Args = cobra.NoArgs
	cmd.Flags().Func("brand", "only the brand with this `name`", filled(&brand))
	cmd.Flags().Func("route", "only the route with this `name`", filled(&route))
	takeOnce(cmd, "brand", "route")
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
		var scope installation.Pause
		switch {
		case brand != "" && route != "":
			return errors.New("give either --brand or --route")
		case brand != "":
			scope = installation.Pause{Kind: installation.PauseBrand, Name: brand}
		case route != "":
			scope = installation.Pause{Kind: installation.PauseRoute, Name: route}
		}
		scope.Name, scope.By = strings.ToLower(strings.TrimSpace(scope.Name)), operatorName()
		if err := (operator.Actions{Ledger: on.ledger}).SetPaused(cmd.Context(), scope, paused, on.configuredBrands()...); err != nil {
			return err
		}
		lines, err := pauseReport(cmd.Context(), on.ledger, scope, paused)
		if err != nil {
			return err
		}
		return printPage(cmd.OutOrStdout(), func(p *page) { p.row(strings.Join(lines, " ")) })
	})
	return cmd
}

func pauseReport(ctx context.Context, store *ledger.Ledger, scope installation.Pause, paused bool) ([]string, error) {
	progress, err := home.Of(store).Progress(ctx)
	if err != nil {
		return nil, err
	}
	subject, resume := describePause(scope)
	switch {
	case paused && progress.Halt == notice.WaitMoved:
		return []string{subject + " is paused.", progress.Why(), progress.Due(), fmt.Sprintf("After that, `%s` ends the pause.", resume)}, nil
	case paused:
		return []string{fmt.Sprintf("%s is paused. `%s` starts it again.", subject, resume)}, nil
	case progress.Halt != "":
		return withPauses(ctx, store, subject+" is no longer paused.", strings.TrimSpace(progress.Why()+" "+progress.Due()))
	}
	return withPauses(ctx, store, subject+" is resumed.")
}

// withPauses adds a line for each pause that remains.
func withPauses(ctx context.Context, store *ledger.Ledger, lines ...string) ([]string, error) {
	status, err := report.Of(store).Status(ctx)
	left := status.Pauses
	if whole, found := status.WholePause(); found {
		left = append(left, whole)
	}
	for _, pause := range left {
		subject, resume := describePause(pause)
		lines = append(lines, fmt.Sprintf("%s is still paused: `%s`.", subject, resume))
	}
	return lines, err
}

func describePause(scope installation.Pause) (subject, resume string) {
	if scope.Kind == "" {
		return "Sending", "sendonce resume"
	}
	return fmt.Sprint("The ", scope.Kind, " ", scope.Name), fmt.Sprint("sendonce resume --", scope.Kind, " ", scope.Name)
}
