package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/operator"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/internal/service"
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

func resolveCommand(env environment) *cobra.Command {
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
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on installation) error {
		routes, err := env.routesToResolve(cmd.Context(), on.ledger, ids)
		if err != nil {
			return err
		}
		actions := operator.Actions{Ledger: on.ledger, Routes: routes}
		if absent {
			return choice.run(cmd, ids, on.ledger, resolveAbsent(actions, force))
		}
		return choice.run(cmd, ids, on.ledger, bulkAction{
			Bulk: operator.BulkResolveSent, past: "resolved", atOnce: 1,
			do: func(ctx context.Context, r operator.Request) (result, error) {
				return resolved(actions.ResolveSent(ctx, r, messageID, force))
			},
		})
	})
	return cmd
}

// routesToResolve asks for the gateway's settings, unless every id is a mail's.
func (env environment) routesToResolve(ctx context.Context, store *ledger.Ledger, ids []string) (routing.Table, error) {
	onlyMails := len(ids) > 0
	for i := 0; onlyMails && i < len(ids); i++ {
		record, err := store.Get(ctx, strings.TrimSpace(ids[i]))
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return routing.Table{}, err
		}
		onlyMails = record.Channel == notice.Email
	}
	if onlyMails {
		return routing.Table{}, nil
	}
	settings, err := config.Load(env, config.NeedDatabase|config.NeedGateway)
	if err != nil {
		return routing.Table{}, err
	}
	return service.NewRoutes(settings, nil)
}

func resolveAbsent(actions operator.Actions, force bool) bulkAction {
	return bulkAction{
		Bulk: operator.BulkResolveAbsent, past: "resolved",
		// Each one reads the gateway's log.
		atOnce: 4,
		do: func(ctx context.Context, request operator.Request) (result, error) {
			r, err := resolved(actions.ResolveAbsent(ctx, request, force))
			if r.MessageID != "" {
				r.Outcome, r.Note = foundSent, "it is not absent: its message is "+r.MessageID
			}
			return r, err
		},
	}
}

func resolved(record ledger.Record, err error) (result, error) {
	if record.State.InDoubt() {
		return result{Outcome: inDoubt, State: record.State, Note: "it changed meanwhile"}, err
	}
	return result{Outcome: done, State: record.State, MessageID: record.MessageID, Note: "it is " + standing(record.State, record.Reason)}, err
}
