package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/explain"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/notice"
)

const erased = "(erased)"

type explainedNotice struct {
	// Status is set by send alone.
	Status enqueue.Status `json:"status,omitempty"`
	ledger.Record
	ForCustomer string `json:"for_customer"`
	Next        string `json:"next"`

	story explain.Story
}

func (on installation) explained(ctx context.Context, id string) (explainedNotice, error) {
	story, err := explain.Read(ctx, on.ledger, id, service.Rules(on.settings))
	if err != nil {
		return explainedNotice{}, err
	}
	answer := story.Tell(explain.Operator)
	return explainedNotice{Record: story.Find(id), ForCustomer: answer.ForCustomer, Next: answer.Next, story: story}, nil
}

func standing(state notice.State, reason notice.Reason) string {
	if reason == "" {
		return string(state)
	}
	return string(state) + " (" + string(reason) + ")"
}

func showCommand(env environment) *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:     "show ID",
		Short:   "Show one notice, what to tell the customer, and its history",
		Example: `  sendonce show shipped-1042-1`,
		Args:    oneArgument("notice id"),
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on installation) error {
			shown, err := on.explained(cmd.Context(), strings.TrimSpace(args[0]))
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return report(cmd, shown, shown.print)
		}),
	})
}

func (n explainedNotice) print(p *page) {
	p.field("Notice", n.ID)
	p.field("State", standing(n.State, n.Reason))
	p.field("Detail", n.Detail)
	p.field("Code", n.Code)
	p.field("Tell the customer", n.ForCustomer)
	p.field("Next", n.Next)
	p.field("Order", n.Order)
	p.field("Brand", n.Brand)
	p.field("Route", n.Route)
	p.field("To", cmp.Or(n.To, erased))
	p.field("Text", cmp.Or(n.Text, erased))
	if sent := explain.SentAt(n.Record); sent != nil {
		p.field("Sent at", stamp(sent)+" ("+n.story.Clock().Say(*sent)+")")
	}
	p.field("Message id", n.MessageID)
	p.field("Attempts", number(n.Attempts))
	p.field("Occurred at", n.OccurredAt)
	p.field("Time zone", n.TimeZone)
	p.field("Send after", stamp(n.SendAfter))
	p.field("Expires at", stamp(n.ExpiresAt))
	p.field("Resend of", n.ResendOf)
	p.field("Resent as", n.ResentAs)
	p.row()
	for _, record := range n.story.Records {
		if len(n.story.Records) > 1 {
			p.row(record.ID + ":")
		}
		for _, event := range record.History {
			if event.By != "" {
				event.Note += " By " + event.By + "."
			}
			p.row(stamp(&event.At), string(event.State), event.Note)
		}
	}
}
