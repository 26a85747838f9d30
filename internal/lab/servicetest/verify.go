package servicetest

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

var personal = regexp.MustCompile(`\+\d{7}|%2B\d{7}|has shipped|` + APIToken + `|` + AdminPassword + `|` + simulator.AuthToken)

func (s *Shop) verify() {
	for _, line := range s.Logs.All() {
		text := fmt.Sprint(line.Message, " ", line.ContextMap())
		if s.tb.Failed() {
			s.tb.Log(line.Time.Format("15:04:05.000"), text)
		}
		assert.NotRegexp(s.tb, personal, text, "the log holds something personal or secret")
		// River logs errors of its own when it is stopped in the middle of its housekeeping.
		if line.Level >= zap.ErrorLevel && !strings.HasPrefix(line.LoggerName, "river") && !s.Options.ExpectErrors {
			s.tb.Errorf("unexpected error in the log: %s", text)
		}
	}
	if !s.Options.Unverified {
		s.verifyPromises()
	}
}

// verifyPromises judges by the simulator's log: each text is some notice's only one, and no answer is false.
func (s *Shop) verifyPromises() {
	type content struct{ to, text string }
	texts, byID := map[content]int{}, map[string]simulator.Message{}
	for _, message := range s.Messages() {
		if byID[message.ID] = message; !message.Injected {
			texts[content{message.To, message.Body}]++
		}
	}
	mayHaveSent, counts := map[content]int{}, map[notice.State]int64{}
	mayHaveMailed := map[string]int{}
	assert.NoError(s.tb, readback.Of(s.Ledger).EachPage(context.Background(), readback.Filter{}, func(records []readback.Record) error {
		for _, r := range records {
			counts[r.State]++
			if r.Channel == notice.Email {
				mayHaveMailed[strings.ToLower(r.Email)] += mailsAllowed(r.State)
				continue
			}
			mayHaveSent[content{r.To, r.Text}] += 0
			if message, ok := byID[r.MessageID]; ok {
				assert.True(s.tb, r.To == "" || r.To == message.To, "%s has another phone's message", r.ID)
				mayHaveSent[content{message.To, message.Body}]++
			} else if r.MessageID != "" {
				s.tb.Errorf("%s has a message id that the gateway never gave", r.ID)
			} else if r.State.InDoubt() {
				mayHaveSent[content{r.To, r.Text}]++
			}
		}
		return nil
	}))
	for sent, most := range mayHaveSent {
		assert.LessOrEqual(s.tb, texts[sent], most, "%s got a text twice, or one that the ledger denies", sent.to)
	}
	for address, most := range mayHaveMailed {
		if s.mailbox != nil && address != "" {
			assert.LessOrEqual(s.tb, len(s.mailbox.To(address)), most, "%s got a mail twice, or one that the ledger denies", address)
		}
	}
	status, err := report.Of(s.Ledger).Status(context.Background())
	assert.NoError(s.tb, err)
	for state, count := range status.Counts {
		assert.Equal(s.tb, counts[state], count, "the count of %s notices", state)
	}
}

// mailsAllowed is how many mails may exist for a notice in that state.
func mailsAllowed(state notice.State) int {
	if state == notice.Pending || state == notice.NotSent {
		return 0
	}
	return 1
}
