//go:build integration

package accounts

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

func TestAccountListsAMessageWithinAMinute(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, a account) {
		// A gateway may rewrite the punctuation and the link.
		for _, ending := range []string{".", " – it’s “fine”.", ": https://example.com/t/1"} {
			p := a.post(newMessage(a.to, ending))
			a.awaitListed(p)

			logged, err := a.Fetch(a.request(), p.id)
			require.NoError(t, err)
			require.False(t, logged.Redacted, "the log hides the text or the number")
			require.True(t, logged.Matches(p.Key, p.Text))
			require.False(t, a.Contract().Sender.Excludes(logged.Sender), "the log names another sender: %v", logged.Sender)
			require.WithinDuration(t, p.at, logged.CreatedAt, time.Minute, "the gateway's clock is not this host's")
		}
	})
}

func TestAccountLogsANumberInAFormThatLookupsAskFor(t *testing.T) {
	a, _ := twilioAccount(t)
	numbers := "+525555550142,+541155550142,+5511955550142"
	if a.sim == nil {
		if numbers = variable("REWRITTEN_TO"); numbers == "" {
			t.Skipf("set %sREWRITTEN_TO to your own phones in Mexico, Argentina or Brazil", prefix)
		}
	}
	for typed := range strings.SplitSeq(numbers, ",") {
		p := a.post(newMessage(phone(t, "REWRITTEN_TO", typed), "."))
		a.awaitListed(p)
		logged, err := a.Fetch(a.request(), p.id)
		require.NoError(t, err)
		require.Contains(t, a.Contract().Forms(p.To), logged.To)
		t.Logf("the number of %s was rewritten: %t", p.id, logged.To != p.To)
	}
}

// readLog returns what an audit would see of the messages since that time.
func (a account) readLog(since time.Time) (messages map[string]gateway.Logged, complete bool) {
	a.t.Helper()
	reader, ok := a.Gateway.(gateway.LogReader)
	require.True(a.t, ok)
	messages = map[string]gateway.Logged{}
	complete, err := reader.ReadLog(a.request(), gateway.LogRead{Since: since.Add(-time.Minute)}, func(message gateway.Logged) error {
		messages[message.Receipt.MessageID] = message
		return nil
	})
	require.NoError(a.t, err)
	return messages, complete
}
