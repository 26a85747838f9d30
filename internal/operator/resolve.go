package operator

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// ErrBadMessageID means that what was given cannot be a gateway's or a mail server's message id.
var ErrBadMessageID = errors.New("a message id is 1 to 255 letters, digits, _ and -; a mail's may also hold punctuation, but no space")

var (
	textIDPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,255}$`)
	// A mail server's log shows its own queue id, or a Message-ID such as <a.b@example.com>.
	mailIDPattern = regexp.MustCompile(`^[!-~]{1,255}$`)
)

// Objection is why the gateway's log does not bear the operator out. Force overrules it.
// It is also a lifecycle.Refusal.
type Objection string

func (o Objection) Error() string { return string(o) + "; if you are sure all the same, force it" }

func (o Objection) Unwrap() error { return lifecycle.Refusal(o.Error()) }

const otherAccount = Objection("it was tried with another gateway account, whose log cannot be read from here")

func unreadable(err error) Objection {
	return Objection("the gateway's log could not be read (" + gateway.Classify(err).Detail + ")")
}

// ResolveSent gives a notice that was posted, and has no message, the one that the operator found.
// Unless forced, the gateway's record of that message must fit the notice. A mail has no such record, so the operator's word is enough.
func (a Actions) ResolveSent(ctx context.Context, r Request, messageID string, force bool) (Acted, error) {
	if messageID = strings.TrimSpace(messageID); !mailIDPattern.MatchString(messageID) {
		return Acted{}, ErrBadMessageID
	}
	chain, err := a.Ledger.Chain(ctx, r.ID)
	if err != nil {
		return Acted{}, err
	}
	read := chain.Find(r.ID)
	if !read.ByEmail() && !textIDPattern.MatchString(messageID) {
		return Acted{}, ErrBadMessageID
	}
	if read.MessageID == messageID {
		return a.acted(ctx, r.ID, true)
	}
	owners, err := lookup.Of(a.Ledger).Owners(ctx, []string{messageID})
	if err := cmp.Or(err, chain.Confirm(r.Confirmed), read.MayResolveSent()); err != nil {
		return Acted{}, err
	}
	if owner, owned := owners[messageID]; owned && owner != r.ID {
		return Acted{}, a.taken(ctx, r, owner)
	}

	evidence := lifecycle.Evidence{Source: lifecycle.FromOperator, By: r.By}
	var objection Objection
	if evidence.Receipt, objection = a.checkMessage(ctx, r, read, messageID); objection != "" {
		if !force {
			return Acted{}, objection
		}
		evidence.Source = lifecycle.FromForce
	}
	return a.adopt(ctx, read, evidence)
}

// taken refuses a message id that has another owner, and names it only to someone who has its brand.
func (a Actions) taken(ctx context.Context, r Request, owner string) error {
	if len(r.Brands) > 0 {
		if err := readback.Of(a.Ledger).RequireBrand(ctx, owner, r.Brands); errors.Is(err, ledger.ErrNotFound) {
			return lifecycle.Refusal("that message id is taken")
		} else if err != nil {
			return err
		}
	}
	return lifecycle.Refusal("that message id belongs to another notice, " + owner)
}

// notThisOne replaces the exact objection for someone who may see only some brands. The message may be another
// brand's, and naming the check that it failed would reveal something of its number or its text.
const notThisOne = Objection("the gateway's log does not show that message to be this notice's")

// checkMessage returns the best receipt that there is for the message, and anything that speaks against its being this notice's.
func (a Actions) checkMessage(ctx context.Context, r Request, read *lifecycle.Entry, messageID string) (gateway.Receipt, Objection) {
	word := gateway.Receipt{MessageID: messageID, State: notice.Accepted}
	if !read.Traits().HasLog {
		return word, ""
	}
	finder, readable := a.finderOf(ctx, read)
	if !readable {
		return word, otherAccount
	}
	against := func(objection Objection) Objection {
		if len(r.Brands) > 0 {
			return notThisOne
		}
		return objection
	}
	message, err := finder.Fetch(ctx, messageID)
	switch {
	case errors.Is(err, gateway.ErrNotFound):
		return word, against("the gateway has no message with that id")
	case err != nil:
		return word, unreadable(err)
	case read.Erased():
		return message.Receipt, "the notice has been erased, so there is no number or text to compare"
	case message.Redacted:
		return message.Receipt, against("that message is redacted, so its number and text cannot be compared")
	case !slices.Contains(finder.Gateway.Contract().Forms(read.To), message.To):
		return message.Receipt, against("that message went to another number")
	case !message.Matches(gateway.Key(read.ID), read.Text):
		return message.Receipt, against("that message has another text")
	case read.Sender.Excludes(message.Sender):
		return message.Receipt, against("that message is from another sender")
	case message.CreatedAt.Before(read.FirstPost.Add(-lifecycle.ClockMargin)):
		return message.Receipt, against("that message is older than this notice's first try")
	}
	match := gateway.Receipt{MessageID: messageID, MatchedAt: message.CreatedAt}
	switch twin, err := finder.NearerTwin(ctx, read, match); {
	case err != nil:
		return message.Receipt, unreadable(err)
	case twin != nil:
		return message.Receipt, against(Objection("that message is nearer in time to the try of " + twin.ID + ", which has the same number and text"))
	}
	return message.Receipt, ""
}

// OnlyMails reports whether there are ids, and each is a mail's. To resolve those needs no routes.
func (a Actions) OnlyMails(ctx context.Context, ids []string) (bool, error) {
	for _, id := range ids {
		switch record, err := readback.Of(a.Ledger).Get(ctx, strings.TrimSpace(id)); {
		case err != nil && !errors.Is(err, ledger.ErrNotFound):
			return false, err
		case record.Channel != notice.Email:
			return false, nil
		}
	}
	return len(ids) > 0, nil
}

// finderOf returns a reader of the log of the account that posted the notice, if we have its credentials.
func (a Actions) finderOf(ctx context.Context, read *lifecycle.Entry) (lookup.Finder, bool) {
	poster := a.Routes.Poster(read)
	for _, account := range a.Routes.Accounts() {
		// The account's API key may have been replaced since the post, and then only its workspace identifies it.
		if poster == nil && (lookup.Finder{Ledger: a.Ledger, Gateway: account.Gateway()}).Identify(ctx) == nil {
			poster = a.Routes.Poster(read)
		}
	}
	if poster == nil {
		return lookup.Finder{}, false
	}
	return lookup.Finder{Ledger: a.Ledger, Gateway: poster.Gateway}, true
}

func (a Actions) adopt(ctx context.Context, read *lifecycle.Entry, evidence lifecycle.Evidence) (Acted, error) {
	if _, err := a.Ledger.Adopt(ctx, read, evidence); errors.Is(err, lifecycle.ErrBadReceipt) {
		return Acted{}, lifecycle.Refusal(err.Error())
	} else if err != nil {
		return Acted{}, err
	}
	return a.acted(ctx, read.ID, false)
}
