package command

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/ops/status"
	"github.com/sendonce/sendonce/internal/parse"
)

type forgetReport struct {
	customer.Forgotten
	Kind        string          `json:"-"`
	Outbox      *outbox.Summary `json:"outbox"`
	OutboxError string          `json:"outbox_error,omitempty"`
}

func forgetCommand(env environment) *cobra.Command {
	var country string
	cmd := addJSONFlag(&cobra.Command{
		Use:   "forget PHONE|ADDRESS",
		Short: "Erase a customer's number, address, texts and replies",
		Long: `Cancel the pending notices to a phone number or an email address. Erase the number,
address, text and data from the closed ones, and from those that they were resent from,
and erase the customer's replies. It finds every spelling of the number. The notices keep
their id and outcome, so a late offer still sends nothing.

A text in doubt needs its number and words for the lookup. It is stopped, named and
left, and the exit code is non-zero: run this again once it has closed. An opt-out,
the outbox and the gateway's own log are not changed.`,
		Example: `  sendonce forget +12025550142
  sendonce forget "(202) 555-0142" --country US
  sendonce forget customer@example.com`,
		Args: oneContact,
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on site) error {
			who, err := customer.ReadContact(parse.Flags, args[0], country)
			if err != nil {
				return err
			}
			forgotten, err := customer.Of(on.ledger).ForgetContact(cmd.Context(), who, operatorName())
			if err != nil {
				return err
			}
			warnOfSpelling(cmd, who)
			done := forgetReport{Forgotten: forgotten, Kind: who.Kind()}
			var unfinished error
			if done.Outbox, err = status.Outbox(cmd.Context(), on.ledger, on.settings); err != nil {
				done.OutboxError, unfinished = err.Error(), fmt.Errorf("the outbox may hold the %s, and cannot be read: %w", done.Kind, err)
			}
			if len(done.Left) > 0 {
				unfinished = errors.Join(errors.New("the "+done.Kind+" is still held by "+counted(len(done.Left), "open notice")+"; run this again later"), unfinished)
			}
			return errors.Join(answer(cmd, done, done.print), unfinished)
		}),
	})
	addCountryFlag(cmd, &country)
	return cmd
}

var oneContact = oneArgument("phone number or email address, in quotes if it has spaces")

func warnOfSpelling(cmd *cobra.Command, who customer.Contact) {
	if who.Unreadable != nil {
		cmd.PrintErrf("Only notices that were stored from this spelling were found, because %s.\n", who.Unreadable)
	}
}

func (r forgetReport) print(p *page) {
	p.row("Canceled " + counted(r.Canceled, "notice") + ", and erased the " + r.Kind + " and text from " + number(r.Erased) + ".")
	if r.Replies > 0 {
		p.row("Erased " + counted(r.Replies, "text") + " that the customer had sent.")
	}
	for _, id := range r.Left {
		p.row("Left " + id + ", which is still open.")
	}
	for _, id := range r.Similar {
		p.row("Did not touch " + id + ", whose number is this one with more digits. If it is this customer's, forget that number too.")
	}
	if r.Outbox != nil {
		p.row("The outbox has " + outboxWords(*r.Outbox) + ".")
		if r.Outbox.Waiting+r.Outbox.Stuck > 0 {
			p.row("Those rows may hold the " + r.Kind + "; `sendonce outbox` lists the stuck ones.")
		}
	}
}
