package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	// followed is how many of the newest notices are told of.
	followed   = 40
	followEach = 100 * time.Millisecond
)

// line is one thing that happened.
type line struct {
	at                time.Time
	who, state, words string
}

// follow tells what the ledger and the pager do, until done.
func (s *stage) follow(ctx context.Context, done func() (bool, error)) error {
	return await(ctx, func() (bool, error) {
		// Asking first means that whatever ended the story is still told.
		finished, err := done()
		if err == nil {
			err = s.tellNews(ctx)
		}
		return finished, err
	})
}

func await(ctx context.Context, done func() (bool, error)) error {
	for {
		if finished, err := done(); err != nil || finished {
			return err
		}
		select {
		case <-time.After(followEach):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *stage) tellNews(ctx context.Context) error {
	lines, err := s.newReplies(ctx)
	if err != nil {
		return err
	}
	newest, err := readback.Of(s.service.Ledger()).List(ctx, readback.Filter{}, followed, "")
	if err != nil {
		return err
	}
	var records []readback.Record
	for _, listed := range slices.Backward(newest.Notices) {
		record, err := readback.Of(s.service.Ledger()).Get(ctx, listed.ID)
		if err != nil {
			return err
		}
		records = append(records, record)
	}
	lines = append(lines, s.newEvents(records)...)

	canaries := s.sim.Texts(canaryTo)
	for _, canary := range canaries[s.canaries:] {
		lines = append(lines, line{canary.CreatedAt, "canary", "sent", "A text to our own number shows whether the log is current."})
	}
	s.canaries = len(canaries)

	// Pages are taken last, so that none is told after the change that it set off.
	for _, page := range s.onCall.takeNews() {
		if page.resolved {
			lines = append(lines, line{page.at, "on-call", "resolved", "The cause is gone, so the page is resolved."})
		} else {
			lines = append(lines, line{page.at, "on-call", "PAGED", sentence(page.summary, ": ")})
		}
	}

	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	for _, l := range lines {
		s.tell(l)
	}
	return nil
}

func (s *stage) tell(l line) {
	fmt.Fprintf(s.out, "%4.1fs  %-12s  %-18s  %s\n", l.at.Sub(s.began).Seconds(), l.who, l.state, l.words)
}

// newEvents returns a line for each event that has not been told of. The records come oldest first.
func (s *stage) newEvents(records []readback.Record) (lines []line) {
	// The events of one commit may have their times in any order, so no line is dated before the last one of its chain.
	latest := map[string]time.Time{}
	for _, record := range records {
		chain := lifecycle.OriginalID(record.ID)
		for i := s.told[record.ID]; i < len(record.History); i++ {
			event := record.History[i]
			// The history rounds down to the millisecond.
			if at := event.At.Add(time.Millisecond); at.After(latest[chain]) {
				latest[chain] = at
			}
			if words := s.retell(record, record.History[:i], event); words != "" {
				lines = append(lines, line{latest[chain], record.ID, outcome(event.State, event.Reason), words})
			}
		}
		s.told[record.ID] = max(s.told[record.ID], len(record.History))
	}
	return lines
}

// retell shortens a line of history, or returns nothing for a minor one. The console has them all.
func (s *stage) retell(record readback.Record, before []lifecycle.Event, event lifecycle.Event) string {
	if len(before) == 0 && record.ResendOf != "" {
		return event.Note
	}
	switch {
	case event.State == notice.Accepted && record.Channel == notice.Email:
		return fmt.Sprintf("Mailed as %.45q.", record.Subject)
	case event.State == notice.Sending && record.Template != "" && record.Channel == notice.SMS && len(before) < 2:
		return fmt.Sprintf("Worded as %.47q", record.Text)
	case event.Reason == notice.OptedOut && record.Attempts == 0:
		return "The customer has opted out, so the gateway is not asked."
	case event.Reason == notice.TooMany:
		return "This phone has had that very text too often today."
	case len(before) < 2:
		return "" // The first two lines are the arrival and the first post.
	}
	previous, firstAnswer := before[len(before)-1], len(before) == 2
	switch {
	case firstAnswer && event.State == notice.Sending:
		return "No answer. The text may or may not have gone out."
	case event.State == notice.Pending && previous.State == notice.Sending:
		return "Refused, so nothing was sent. It may take another route."
	case event.State == notice.Accepted && record.Route != lifecycle.Default:
		return "Accepted by the spare route, " + record.Route + "."
	case event.State == previous.State, event.State == notice.Sending:
		return ""
	case firstAnswer && event.State == notice.Accepted && s.protocol == simulator.Twilio:
		return "" // Its callback follows at once.
	case event.State == notice.Unconfirmed:
		return "Still no answer, so it is looked for in the gateway's log."
	case event.Reason == notice.Absent:
		return "The gateway's log lists a later text, but not this one."
	case !firstAnswer && event.State == notice.Accepted && strings.HasSuffix(previous.Note, "posting.") && !strings.Contains(event.Note, string(lifecycle.FromLookup)):
		return "Posted again with the same key, and answered."
	}
	return sentence(strings.TrimPrefix(event.Note, "Not sent: "), " (")
}

// sentence makes one of the text that comes before the mark.
func sentence(text, mark string) string {
	text, _, _ = strings.Cut(text, mark)
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func outcome(state notice.State, reason notice.Reason) string {
	if state == notice.NotSent {
		return string(state) + "/" + string(reason)
	}
	return string(state)
}
