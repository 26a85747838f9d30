package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ops/operator"
	"github.com/sendonce/sendonce/notice"
)

const bulkHelp = `

Name ids, or choose notices with filters. With filters it counts the notices that
it can apply to, and asks you to type that count; a script passes --confirm N.`

func cancelCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel [ID...]",
		Short: "Stop notices from being sent",
		Long: `Stop notices from being sent. A pending notice becomes not_sent. One whose text may
already have gone out stays unconfirmed until sendonce knows. If an automatic
resend or an email has followed the notice, that is what is canceled.` + bulkHelp,
		Example: `  sendonce cancel shipped-1042-1
  sendonce cancel --prefix promo- --since 2h --dry-run
  sendonce cancel --prefix promo- --since 2h --confirm 20000`,
	}
	choice := addChoiceFlags(cmd)
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on installation) error {
		return choice.run(cmd, ids, on.ledger, bulkAction{
			Bulk: operator.BulkCancel, past: "canceled",
			// Concurrent ledger calls share statements.
			atOnce: 500,
			do: func(ctx context.Context, r operator.Request) (result, error) {
				// A notice that has been posted since the count is still stopped, and the result says so.
				entry, err := on.ledger.Cancel(ctx, r.ID, r.By)
				if err != nil {
					return result{}, err
				}
				if entry.State.InDoubt() {
					return result{Outcome: inDoubt, State: entry.State, Note: "it will not be posted again, but may have gone out"}, nil
				}
				if entry.ID != r.ID {
					return result{Outcome: done, State: entry.State, Note: "it had been followed by " + entry.ID + ", which was canceled"}, nil
				}
				return result{Outcome: done, State: entry.State}, nil
			},
		})
	})
	return cmd
}

func resendCommand(env environment) *cobra.Command {
	var correction operator.Correction
	cmd := &cobra.Command{
		Use:   "resend [ID...]",
		Short: "Send closed notices again, as new notices",
		Long: `Make a new notice, ID~2, from a closed one. Asking twice makes one. Filters leave
out customers who have the text, unless --state names accepted or delivered.
--new-to and --new-text correct one notice.

A resend keeps the text that its template made; --new-text replaces the template.
An email is resent as an email, unless --new-to gives a number to text.` + bulkHelp,
		Example: `  sendonce resend shipped-1042-1
  sendonce resend shipped-1042-1 --new-to "(202) 555-0143" --country US
  sendonce resend --reason absent --since 1d`,
	}
	cmd.Flags().Func(newToFlag, "send it to this `phone` instead", filled(&correction.To))
	cmd.Flags().Func("new-text", "send this `text` instead", filled(&correction.Text))
	choice := addChoiceFlags(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, ids []string) (err error) {
		switch {
		case len(ids) > 0 && cmd.Flags().Changed("to"):
			return errors.New("--to chooses notices; to correct a number, write --" + newToFlag)
		case correction != (operator.Correction{}) && len(ids) != 1:
			return errors.New("a correction is for one notice, so --new-to and --new-text take one id")
		case correction.To != "":
			correction.To, err = parsePhone(correction.To, cmd.Flag("country").Value.String())
		}
		_, invalid := correction.Read()
		return cmp.Or(err, invalid)
	}
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on installation) error {
		return choice.run(cmd, ids, on.ledger, bulkAction{
			Bulk: operator.BulkResend, past: "resent", atOnce: 8,
			do: func(ctx context.Context, r operator.Request) (result, error) {
				resend, created, err := operator.Actions{Ledger: on.ledger}.Resend(ctx, r, correction)
				if !created && resend.Channel == notice.Email {
					note := "it was already followed by the email " + resend.ID + "; to try again, resend that"
					return result{Outcome: unchanged, ResentAs: resend.ID, Note: note}, err
				}
				if !created {
					return result{Outcome: unchanged, ResentAs: resend.ID, Note: "it was already resent as " + resend.ID}, err
				}
				if resend.Next != "" {
					return result{Outcome: done, ResentAs: resend.ID, Note: "the new notice is " + resend.ID + ". " + resend.Next, warns: true}, err
				}
				return result{Outcome: done, ResentAs: resend.ID, Note: "the new notice is " + resend.ID}, err
			},
		})
	})
	return cmd
}
