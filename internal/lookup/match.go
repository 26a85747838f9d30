package lookup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Matcher finds the messages of many notices in doubt in pages of the log. It takes only what each
// notice's own lookup would take, and leaves to that lookup whatever is in the least unclear.
type Matcher struct {
	Scan

	finder Finder
	// byNumber holds each notice under every form in which the log may show its number.
	byNumber   map[string][]*lifecycle.Entry
	candidates map[*lifecycle.Entry][]gateway.Logged
}

// Match is a message that the log holds for a notice in doubt.
type Match struct {
	// Read is the notice as it was before the log was read.
	Read    *lifecycle.Entry
	Receipt gateway.Receipt
}

// NewMatcher seeks those of the notices that this account posted, and that a match could still settle.
func (f Finder) NewMatcher(budget *Budget, inDoubt []*lifecycle.Entry) *Matcher {
	m := &Matcher{finder: f, byNumber: map[string][]*lifecycle.Entry{}, candidates: map[*lifecycle.Entry][]gateway.Logged{}}
	m.Scan = Scan{Budget: budget, Sought: map[string]Sought{}, Take: m.take}
	contract := f.Gateway.Contract()
	for _, e := range inDoubt {
		if !e.PostedWith(contract) || e.Unclaimed() || e.Awaiting == lifecycle.AwaitOperator || e.Awaiting == lifecycle.AwaitPurged {
			continue
		}
		m.Sought[e.ID] = Sought{PostedAt: e.FirstPost, Due: true}
		for _, form := range contract.Forms(e.To) {
			m.byNumber[form] = append(m.byNumber[form], e)
		}
	}
	return m
}

func (m *Matcher) take(ctx context.Context, page []gateway.Logged) (found int, err error) {
	fitting := map[*lifecycle.Entry][]gateway.Logged{}
	var messageIDs []string
	for _, message := range page {
		for _, e := range m.byNumber[message.To] {
			if fits(message, e) {
				fitting[e], messageIDs = append(fitting[e], message), append(messageIDs, message.Receipt.MessageID)
			}
		}
	}
	if len(messageIDs) == 0 {
		return 0, nil
	}
	// The ledger is asked after the page was read, so its answer covers every message on the page.
	owners, err := Of(m.finder.Ledger).Owners(ctx, messageIDs)
	if err != nil {
		return 0, err
	}
	for e, messages := range fitting {
		messages = slices.DeleteFunc(messages, func(message gateway.Logged) bool { return cmp.Or(owners[message.Receipt.MessageID], e.ID) != e.ID })
		if len(messages) == 0 {
			continue
		}
		if m.candidates[e] = append(m.candidates[e], messages...); m.Sought[e.ID].Due {
			delete(m.Sought, e.ID)
			found++
		}
	}
	return found, nil
}

func fits(message gateway.Logged, e *lifecycle.Entry) bool {
	return !message.Redacted && !message.CreatedAt.Before(e.FirstPost.Add(-lifecycle.ClockMargin)) && !e.Sender.Excludes(message.Sender) &&
		message.Matches(gateway.Key(e.ID), e.Text)
}

// Matches returns what the scan has found, given that it read the log back to reached. Of several messages, a notice gets the nearest to its post.
func (m *Matcher) Matches(ctx context.Context, reached time.Time) (matches []Match, err error) {
	for e, messages := range m.candidates {
		// A date in whole seconds stands for the middle of its second.
		distance := func(message gateway.Logged) time.Duration {
			return message.CreatedAt.Add(time.Second / 2).Sub(e.FirstPost).Abs()
		}
		nearest := slices.MinFunc(messages, func(a, b gateway.Logged) int { return cmp.Compare(distance(a), distance(b)) })
		// A message from well after the post may be another app's, with ours on a page that was not read.
		if distance(nearest) > e.Timing.AttemptTimeout && !reached.Before(e.FirstPost.Add(-distance(nearest))) {
			continue
		}
		twins, err := Of(m.finder.Ledger).NearerTwins(ctx, e, m.finder.Gateway.Contract(), nearest.CreatedAt)
		if err != nil {
			return nil, err
		}
		if len(twins) == 0 {
			matches = append(matches, Match{Read: e, Receipt: nearest.Receipt})
		}
	}
	return matches, nil
}
