package command

import (
	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/parse"
)

func exportCommand(env environment) *cobra.Command {
	var country string
	cmd := addJSONFlag(&cobra.Command{
		Use:   "export PHONE|ADDRESS",
		Short: "Print everything that is stored about a customer",
		Long: `Print a customer's notices with their histories, mails, replies, opt-outs and outbox
rows, as JSON. It finds every spelling of the number. An address also brings the replies
and opt-outs of its notices' numbers. The gateway's own log is not read.`,
		Example: `  sendonce export +12025550142 > customer.json
  sendonce export customer@example.com`,
		Args: oneContact,
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on site) error {
			who, err := customer.ReadContact(parse.Flags, args[0], country)
			if err != nil {
				return err
			}
			var searchOutbox customer.OutboxSearch
			if on.settings.OutboxURL != "" {
				box, err := outbox.Open(cmd.Context(), on.settings.OutboxURL, on.ledger, on.settings.PollOnly)
				if err != nil {
					return err
				}
				defer box.Close()
				searchOutbox = box.All
			}
			export, err := customer.Of(on.ledger).Export(cmd.Context(), who, searchOutbox)
			if err != nil {
				return err
			}
			warnOfSpelling(cmd, who)
			return printJSON(cmd, export)
		}),
	})
	addCountryFlag(cmd, &country)
	return cmd
}
