package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/phone"
)

type forgetReport struct {
	ledger.Forgotten
	Outbox      *outboxCounts `json:"outbox"`
	OutboxError string        `json:"outbox_error,omitempty"`
}

func forgetCommand(env environment) *cobra.Command {
	var country string
	cmd := addJSONFlag(&cobra.Command{
		Use:   "forget PHONE",
		Short: "Erase a customer's number and texts",
		Long: `Cancel a number's pending notices, and erase the number and text from its closed
ones. They keep their id and outcome, so a late offer still sends nothing.

A notice in doubt needs both for its lookup. It is stopped, named and left, and
the exit code is non-zero: run this again once it has closed. The outbox and the
gateway's own log are not changed.`,
		Example: `  sendonce forget +12025550142
  sendonce forget "(202) 555-0142" --country US`,
		Args: oneArgument("phone number, in quotes if it has spaces"),
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on installation) error {
			forgotten, err := forget(cmd, on.ledger, args[0], country)
			if err != nil {
				return err
			}
			done := forgetReport{Forgotten: forgotten}
			var unfinished error
			if done.Outbox, err = on.countOutbox(cmd.Context()); err != nil {
				done.OutboxError, unfinished = err.Error(), fmt.Errorf("the outbox may hold the number, and cannot be read: %w", err)
			}
			if len(done.Left) > 0 {
				unfinished = errors.Join(errors.New("the number is still held by "+counted(len(done.Left), "open notice")+"; run this again later"), unfinished)
			}
			return errors.Join(report(cmd, done, done.print), unfinished)
		}),
	})
	cmd.Flags().StringVar(&country, "country", "", "the ISO 3166 `code` with which a national number is read")
	return cmd
}

// forget also takes a number that is refused today, if the ledger holds notices that were stored from it.
func forget(cmd *cobra.Command, store *ledger.Ledger, typed, country string) (ledger.Forgotten, error) {
	to, refusal := parsePhone(typed, country)
	region, known := phone.Region(country)
	if !known {
		return ledger.Forgotten{}, refusal
	}
	if own := phone.AsDialled(typed, ""); region != "" && own != "" && own == to && !phone.InRegion(own, region) {
		return ledger.Forgotten{}, errors.New("--country would be ignored, because the number has another country's code; leave it out")
	}
	forms := slices.DeleteFunc([]string{to, phone.AsDialled(typed, region), phone.AsTyped(typed)}, func(form string) bool { return form == "" })
	if len(forms) == 0 {
		return ledger.Forgotten{}, refusal
	}
	done, err := store.Forget(cmd.Context(), forms[0], operatorName(), forms[1:]...)
	if err != nil || refusal == nil {
		return done, err
	}
	if done.Canceled+done.Erased+len(done.Left) == 0 {
		return done, refusal
	}
	cmd.PrintErrf("Only notices that were stored from this spelling were found, because %s.\n", refusal)
	return done, nil
}

func (r forgetReport) print(p *page) {
	p.row("Canceled " + counted(r.Canceled, "notice") + ", and erased the number and text from " + number(r.Erased) + ".")
	for _, id := range r.Left {
		p.row("Left " + id + ", which is still open.")
	}
	for _, id := range r.Similar {
		p.row("Did not touch " + id + ", whose number is this one with more digits. If it is this customer's, forget that number too.")
	}
	if r.Outbox != nil {
		p.row("The outbox has " + r.Outbox.String() + ".")
		if r.Outbox.Waiting+r.Outbox.Stuck > 0 {
			p.row("Those rows may hold the number; `sendonce outbox` lists the stuck ones.")
		}
	}
}
