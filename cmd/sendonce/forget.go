package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/phone"
)

type forgetReport struct {
	customer.Forgotten
	Outbox      *outboxCounts `json:"outbox"`
	OutboxError string        `json:"outbox_error,omitempty"`
	// contact is what was forgotten: a "number" or an "address".
	contact string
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
		Args: oneArgument("phone number or email address, in quotes if it has spaces"),
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on installation) error {
			done, forget := forgetReport{contact: "number"}, forgetNumber
			if strings.Contains(args[0], "@") {
				done.contact, forget = "address", forgetAddress
			}
			forgotten, err := forget(cmd, customer.Of(on.ledger), args[0], country)
			if err != nil {
				return err
			}
			done.Forgotten = forgotten
			var unfinished error
			if done.Outbox, err = on.countOutbox(cmd.Context()); err != nil {
				done.OutboxError, unfinished = err.Error(), fmt.Errorf("the outbox may hold the %s, and cannot be read: %w", done.contact, err)
			}
			if len(done.Left) > 0 {
				unfinished = errors.Join(errors.New("the "+done.contact+" is still held by "+counted(len(done.Left), "open notice")+"; run this again later"), unfinished)
			}
			return errors.Join(report(cmd, done, done.print), unfinished)
		}),
	})
	cmd.Flags().StringVar(&country, "country", "", "read a phone number with no + as of the country with this `code`, such as US")
	return cmd
}

func forgetAddress(cmd *cobra.Command, store customer.Store, typed, country string) (customer.Forgotten, error) {
	if country != "" {
		return customer.Forgotten{}, errors.New("--country only says how to read a phone number, and this is an address; leave it out")
	}
	address, err := parse.Flags.Address(typed)
	if err != nil {
		return customer.Forgotten{}, err
	}
	return store.ForgetAddress(cmd.Context(), address, operatorName())
}

// forgetNumber also takes a number that is refused today, if the ledger holds notices that were stored from it.
func forgetNumber(cmd *cobra.Command, store customer.Store, typed, country string) (customer.Forgotten, error) {
	to, refusal := parse.Flags.Phone(typed, country)
	region, known := phone.Region(country)
	if !known {
		return customer.Forgotten{}, refusal
	}
	if own := phone.AsDialled(typed, ""); region != "" && own != "" && own == to && !phone.InRegion(own, region) {
		return customer.Forgotten{}, errors.New("--country would be ignored, because the number has another country's code; leave it out")
	}
	forms := slices.DeleteFunc([]string{to, phone.AsDialled(typed, region), phone.AsTyped(typed)}, func(form string) bool { return form == "" })
	if len(forms) == 0 {
		return customer.Forgotten{}, refusal
	}
	done, err := store.Forget(cmd.Context(), forms[0], operatorName(), forms[1:]...)
	if err != nil || refusal == nil {
		return done, err
	}
	if done.Canceled+done.Erased+done.Replies+len(done.Left) == 0 {
		return done, refusal
	}
	cmd.PrintErrf("Only notices that were stored from this spelling were found, because %s.\n", refusal)
	return done, nil
}

func (r forgetReport) print(p *page) {
	p.row("Canceled " + counted(r.Canceled, "notice") + ", and erased the " + r.contact + " and text from " + number(r.Erased) + ".")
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
		p.row("The outbox has " + r.Outbox.String() + ".")
		if r.Outbox.Waiting+r.Outbox.Stuck > 0 {
			p.row("Those rows may hold the " + r.contact + "; `sendonce outbox` lists the stuck ones.")
		}
	}
}
