package demo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// table sets each answer beside what the customer received. Its error names each disagreement.
func (s *stage) table(chains [][]readback.Record) (err error) {
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nNOTICE\tWHAT HAPPENED\tPOSTS\tTHE LEDGER SAYS\tCUSTOMER GOT")
	for i, scene := range s.scenes {
		got := s.received(scene)
		var outcomes []string
		for _, record := range chains[i] {
			outcomes = append(outcomes, outcome(record.State, record.Reason))
		}
		answer, fits := strings.Join(outcomes, ", then "), got.fits(chains[i])
		if scene.copies > 0 {
			answer, fits = tally(outcomes), got.fitsEach(chains[i])
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", scene.id, scene.story, got.posts, answer, got)
		switch {
		case !fits:
			err = errors.Join(err, fmt.Errorf("the ledger and the phone disagree: %s is %s, and the phone got %s", scene.id, answer, got))
		case scene.stoppedAs != "" && got.posts > 0:
			err = errors.Join(err, fmt.Errorf("%s was posted, and should have ended %s", scene.id, scene.stoppedAs))
		case scene.copies > 0 && len(got.texts) > s.settings.SameTextLimit:
			err = errors.Join(err, fmt.Errorf("%s reached the phone more often than its limit allows", scene.id))
		case slices.ContainsFunc(got.texts, func(text simulator.Message) bool { return text.Body != scene.text }):
			err = errors.Join(err, fmt.Errorf("%s reached the phone in other words", scene.id))
		}
	}
	return errors.Join(err, table.Flush())
}

// tally counts each outcome, as in "3 delivered, 2 not_sent/too_many".
func tally(outcomes []string) string {
	counts := map[string]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[outcome], " ", outcome))
	}
	return strings.Join(parts, ", ")
}

// receipts is what the world saw of one scene.
type receipts struct {
	posts int
	texts []simulator.Message
	mails []mailbox.Mail
}

// received tells apart two scenes with one phone by their texts.
func (s *stage) received(scene scene) (got receipts) {
	others := map[string]bool{}
	for _, other := range s.scenes {
		others[other.text] = other.id != scene.id
	}
	got.texts = slices.DeleteFunc(s.sim.Texts(scene.phone), func(text simulator.Message) bool { return others[text.Body] })
	got.posts = len(slices.DeleteFunc(s.sim.Posts(scene.phone), func(post simulator.Request) bool { return others[post.Body] }))
	if scene.email != "" {
		got.mails = s.mailbox.To(scene.email)
	}
	return got
}

func (r receipts) String() string {
	var parts []string
	count := func(n int, noun string) {
		switch {
		case n == 1:
			parts = append(parts, "1 "+noun)
		case n > 1:
			parts = append(parts, fmt.Sprintf("%d %ss", n, noun))
		}
	}
	count(len(r.texts), "text")
	count(len(r.mails), "email")
	return cmp.Or(strings.Join(parts, " and "), "nothing")
}

// fits allows only the last notice of a chain to have a text or a mail.
func (r receipts) fits(chain []readback.Record) bool {
	if len(chain) == 0 {
		return len(r.texts)+len(r.mails) == 0
	}
	last := chain[len(chain)-1]
	if slices.ContainsFunc(chain[:len(chain)-1], func(record readback.Record) bool { return !agree(record, nil) }) {
		return false
	}
	if last.Channel != notice.Email {
		return len(r.mails) == 0 && agree(last, r.texts)
	}
	var mails []simulator.Message
	for _, mail := range r.mails {
		mails = append(mails, simulator.Message{ID: mail.MessageID})
	}
	return len(r.texts) == 0 && agree(last, mails)
}

// fitsEach is for several offers of one text. Each text must be that of one of their notices.
func (r receipts) fitsEach(records []readback.Record) bool {
	owned := 0
	for _, record := range records {
		own := slices.DeleteFunc(slices.Clone(r.texts), func(text simulator.Message) bool { return text.ID != record.MessageID })
		if owned += len(own); !agree(record, own) {
			return false
		}
	}
	return owned == len(r.texts)
}

func agree(record readback.Record, texts []simulator.Message) bool {
	switch {
	case record.State.InDoubt():
		return len(texts) <= 1
	case record.MessageID == "":
		return len(texts) == 0
	}
	return len(texts) == 1 && texts[0].ID == record.MessageID &&
		(record.State == notice.Accepted || string(record.State) == texts[0].Status)
}
