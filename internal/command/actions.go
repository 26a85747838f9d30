package command

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/parse"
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
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on site) error {
		return choice.run(cmd, ids, operator.Actions{Ledger: on.ledger}, operator.BulkCancel())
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
	cmd.Args = func(cmd *cobra.Command, ids []string) (err error) {
		switch {
		case len(ids) > 0 && cmd.Flags().Changed("to"):
			return errors.New("--to chooses notices; to correct a number, write --" + newToFlag)
		case correction != (operator.Correction{}) && len(ids) != 1:
			return errors.New("a correction is for one notice, so --new-to and --new-text take one id")
		case correction.To != "":
			correction.To, err = parse.Flags.Phone(correction.To, cmd.Flag("country").Value.String())
		}
		_, invalid := correction.Read()
		return cmp.Or(err, invalid)
	}
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on site) error {
		return choice.run(cmd, ids, operator.Actions{Ledger: on.ledger}, operator.BulkResend(correction))
	})
	return cmd
}
