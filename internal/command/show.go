package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/setup"
)

const erased = "(erased)"

type explainedNotice struct {
	// Status is set by send alone.
	Status intake.Status `json:"status,omitempty"`
	readback.Record
	ForCustomer string `json:"for_customer"`
	Next        string `json:"next"`
	// OptOut is set while the notice's brand may not text its number.
	OptOut *optout.OptOut `json:"opt_out,omitempty"`
	// Replies are the newest from its number, and are set by show alone.
	Replies     []customer.Reply `json:"replies,omitempty"`
	MoreReplies bool             `json:"more_replies,omitempty"`

	story explain.Story
}

func (on site) explained(ctx context.Context, id string) (explainedNotice, error) {
	story, err := explain.Read(ctx, on.ledger, id, setup.Rules(on.settings))
	if err != nil {
		return explainedNotice{}, err
	}
	record, answer := story.Find(id), story.Tell(explain.Operator)
	return explainedNotice{Record: record, ForCustomer: answer.ForCustomer, Next: answer.Next, OptOut: record.Entry.OptOuts.OptOut, story: story}, nil
}

func (n *explainedNotice) readReplies(ctx context.Context, store *ledger.Ledger) error {
	if n.To == "" {
		return nil
	}
	found, err := customer.Of(store).Replies(ctx, customer.ReplyFilter{From: n.To}, shownRows, "")
	n.Replies, n.MoreReplies = found.Replies, found.NextCursor != ""
	return err
}

func showCommand(env environment) *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:     "show ID",
		Short:   "Show one notice, what to tell the customer, its history and their replies",
		Example: `  sendonce show shipped-1042-1`,
		Args:    oneArgument("notice id"),
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on site) error {
			shown, err := on.explained(cmd.Context(), strings.TrimSpace(args[0]))
			if err == nil {
				err = shown.readReplies(cmd.Context(), on.ledger)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return answer(cmd, shown, shown.print)
		}),
	})
}

func (n explainedNotice) print(p *page) {
	p.field("Notice", n.ID)
	p.field("State", explain.Standing(n.State, n.Reason))
	p.field("Detail", n.Detail)
	p.field("Code", n.Code)
	p.field("Tell the customer", n.ForCustomer)
	p.field("Next", n.Next)
	p.field("Order", n.Order)
	p.field("Parcel", n.Parcel)
	p.field("Brand", n.Brand)
	p.field("Priority", string(n.Priority))
	p.field("Route", n.Route)
	n.printMessage(p)
	if sent := explain.SentAt(n.Record); sent != nil {
		p.field("Sent at", stamp(sent)+" ("+n.story.Clock().Say(*sent)+")")
	}
	p.field("Message id", n.MessageID)
	p.field("Attempts", number(n.Attempts))
	p.field("Occurred at", n.OccurredAt)
	p.field("Time zone", n.TimeZone)
	p.field("Send after", stamp(n.SendAfter))
	p.field("Expires at", stamp(n.ExpiresAt))
	p.field("Metadata", string(n.Metadata))
	p.field("Traceparent", n.TraceParent)
	p.field("Resend of", n.ResendOf)
	if n.ResentAs != "" && !n.Entry.ByEmail() && n.story.Find(n.ResentAs).Entry.ByEmail() {
		p.field("Emailed as", n.ResentAs)
	} else {
		p.field("Resent as", n.ResentAs)
	}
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
	n.printReplies(p)
}

func (n explainedNotice) printMessage(p *page) {
	to, email, text := n.To, n.Email, cmp.Or(n.Text, "(not yet worded from its template)")
	switch {
	case n.Entry.Silent():
		return
	case !n.Entry.Erased():
	case n.Entry.ByEmail():
		email, text = erased, erased
	default:
		to, text = erased, erased
	}
	p.field("Channel", string(n.Channel))
	p.field("To", to)
	p.field("Email", email)
	if n.OptOut != nil {
		p.field("Opted out", sinceWhen(*n.OptOut))
	}
	p.field("Template", n.Template)
	p.field("Locale", n.Locale)
	p.field("Data", string(n.Data))
	p.field("Subject", n.Subject)
	p.field("Text", text)
	if n.Segments > 0 {
		p.field("Segments", number(n.Segments))
	}
	p.field("Price", explain.Price(n.Record))
}

func (n explainedNotice) printReplies(p *page) {
	if len(n.Replies) == 0 {
		return
	}
	p.row()
	p.row("Replies from this number, newest first:")
	for _, reply := range n.Replies {
		p.row(stamp(&reply.ReceivedAt), reply.Brand, reply.Text)
	}
	if n.MoreReplies {
		p.row("There are older ones, which the console lists.")
	}
}
