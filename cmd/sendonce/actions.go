package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/ledger"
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
		Long: `Forbid any further post. A pending notice becomes not_sent. One in doubt stays
unconfirmed until the reconciler knows whether its text went out.` + bulkHelp,
		Example: `  sendonce cancel shipped-1042-1
  sendonce cancel --prefix promo- --since 2h --dry-run
  sendonce cancel --prefix promo- --since 2h --confirm 20000`,
	}
	choice := addChoiceFlags(cmd)
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on installation) error {
		by := operatorName()
		return choice.run(cmd, ids, on.ledger, bulkAction{
			past: "canceled",
			// Concurrent ledger calls share statements.
			atOnce:  500,
			states:  []notice.State{notice.Pending, notice.Sending, notice.Unconfirmed},
			needs:   "pending, or in doubt and not yet stopped",
			applies: func(r ledger.Record) bool { return r.State == notice.Pending || r.State.InDoubt() && r.Reason == "" },
			do: func(ctx context.Context, id string) (result, error) {
				entry, err := on.ledger.Cancel(ctx, id, by)
				if err != nil {
					return result{}, err
				}
				if entry.State.InDoubt() {
					return result{Outcome: inDoubt, State: entry.State, Note: "it will not be posted again, but may have gone out"}, nil
				}
				return result{Outcome: done, State: entry.State}, nil
			},
		})
	})
	return cmd
}

func resendCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resend [ID...]",
		Short: "Send closed notices again, as new notices",
		Long: `Make a new notice, ID~2, from a closed one. Asking twice makes one. Filters choose
accepted or delivered notices only if --state names them.` + bulkHelp,
		Example: `  sendonce resend shipped-1042-1
  sendonce resend --reason absent --since 1d`,
	}
	choice := addChoiceFlags(cmd)
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, ids []string, on installation) error {
		by := operatorName()
		return choice.run(cmd, ids, on.ledger, bulkAction{
			past:    "resent",
			atOnce:  8,
			states:  []notice.State{notice.Undelivered, notice.NotSent},
			needs:   "closed, not erased and not resent yet; filters leave out accepted and delivered unless --state names them",
			applies: func(r ledger.Record) bool { return r.State.Closed() && r.ResentAs == "" && r.To != "" },
			do: func(ctx context.Context, id string) (result, error) {
				resendID, created, err := on.ledger.Resend(ctx, id, by)
				if !created {
					return result{Outcome: unchanged, ResentAs: resendID, Note: "it was already resent as " + resendID}, err
				}
				return result{Outcome: done, ResentAs: resendID, Note: "the new notice is " + resendID}, err
			},
		})
	})
	return cmd
}

func resolveCommand(env environment) *cobra.Command {
	var messageID string
	var absent bool
	cmd := &cobra.Command{
		Use:   "resolve [ID...] (--message-id MESSAGE | --absent)",
		Short: "Settle unconfirmed notices by hand",
		Long: `Say what became of a notice in doubt, after reading the gateway's log.

--message-id gives one notice the message that you found. --absent closes notices
as not sent, on your word, once SENDONCE_SETTLE has passed since their last post.
It first looks each one up, and adopts any message that it finds.` + bulkHelp,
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
	cmd.Flags().StringVar(&messageID, "message-id", "", "the gateway's `id` of the notice's message")
	cmd.Flags().BoolVar(&absent, "absent", false, "no message exists")
	choice := addChoiceFlags(cmd)
	cmd.RunE = env.withGateway(func(cmd *cobra.Command, ids []string, on installation) error {
		at, by := operator.Actions{Ledger: on.ledger, Gateway: on.gateway}, operatorName()
		if absent {
			return choice.run(cmd, ids, on.ledger, resolveAbsent(at, by))
		}
		return choice.run(cmd, ids, on.ledger, bulkAction{
			past: "resolved", atOnce: 1,
			needs:   "in doubt, or closed as absent",
			applies: func(r ledger.Record) bool { return r.State.InDoubt() || r.Reason == notice.Absent },
			do: func(ctx context.Context, id string) (result, error) {
				return resolved(at.ResolveSent(ctx, id, messageID, by))
			},
		})
	})
	return cmd
}

func resolveAbsent(at operator.Actions, by string) bulkAction {
	return bulkAction{
		past: "resolved",
		// Each one reads the gateway's log.
		atOnce: 4,
		states: []notice.State{notice.Unconfirmed},
		needs:  "unconfirmed, and past the settle time",
		applies: func(r ledger.Record) bool {
			return r.State == notice.Unconfirmed && r.LastPost != nil && time.Since(*r.LastPost) >= at.Ledger.Timing().Settle
		},
		do: func(ctx context.Context, id string) (result, error) {
			r, err := resolved(at.ResolveAbsent(ctx, id, by))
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
