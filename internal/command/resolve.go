package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/routing"
)

func resolveCommand(env environment, own gateway.Gateway) *cobra.Command {
	var messageID string
	var absent, force bool
	cmd := &cobra.Command{
		Use:   "resolve [ID...] (--message-id MESSAGE | --absent)",
		Short: "Say by hand what became of unconfirmed notices",
		Long: `Say what became of a notice in doubt, after reading the gateway's log.

--message-id gives one notice the message that you found, if its number and text
are the notice's. --absent closes notices as not sent, on your word, once
SENDONCE_SETTLE has passed since their last post. It first looks each one up, and
adopts any message that it finds. Both refuse if the log cannot be read or speaks
against you, unless you add --force.

An email cannot be looked up, so it is resolved on your word alone, and only by its
id. Read the mail provider's log first. That needs no gateway settings.` + bulkHelp,
		Example: `  sendonce resolve shipped-1042-1 --message-id SM0123456789abcdef0123456789abcdef
  sendonce resolve --absent --state unconfirmed --until 2h`,
		PreRunE: func(cmd *cobra.Command, ids []string) error {
			switch found := cmd.Flags().Changed("message-id"); {
			case found == absent:
				return errors.New("give either --message-id or --absent")
			case found && len(ids) != 1:
				return errors.New("a message belongs to one notice, so --message-id takes one id")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&messageID, "message-id", "", "the gateway's or the mail server's `id` of the notice's message")
	cmd.Flags().BoolVar(&absent, "absent", false, "no message exists")
	cmd.Flags().BoolVar(&force, "force", false, "go ahead even if the gateway's log cannot be read or speaks against it")
	choice := addChoiceFlags(cmd)
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on site) error {
		routes, err := env.routesToResolve(cmd.Context(), on.ledger, ids, own)
		if err != nil {
			return err
		}
		act := operator.BulkResolveSent(messageID, force)
		if absent {
			act = operator.BulkResolveAbsent(force)
		}
		return choice.run(cmd, ids, operator.Actions{Ledger: on.ledger, Routes: routes}, act)
	})
	return cmd
}

// routesToResolve asks for the gateway's settings, unless every id is a mail's.
func (env environment) routesToResolve(ctx context.Context, store *ledger.Ledger, ids []string, own gateway.Gateway) (routing.Table, error) {
	if onlyMails, err := (operator.Actions{Ledger: store}).OnlyMails(ctx, ids); onlyMails || err != nil {
		return routing.Table{}, err
	}
	return env.routes(own)
}
