//go:build integration

package accounts

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const (
	// maxPages bounds a read of a busy account.
	maxPages = 20
	// pricePatience is how long the reconciler asks for a price, by default.
	pricePatience = 91 * time.Hour
)

// timing is the service's own default, but for the shop's settle time.
func timing(t *testing.T) lifecycle.Timing {
	settings, err := config.Load([]string{"SENDONCE_SETTLE=" + variable("SETTLE")}, 0)
	require.NoError(t, err)
	return lifecycle.Timing{AttemptTimeout: settings.AttemptTimeout, Settle: settings.Settle, ReconcileEvery: settings.ReconcileEvery}
}

// readPages reads the whole account's log as the reconciler does.
func (a account) readPages(since time.Time) (messages []gateway.Logged) {
	a.t.Helper()
	pager, ok := a.Gateway.(gateway.LogPager)
	require.True(a.t, ok)
	for pages, cursor := 0, ""; pages == 0 || cursor != "" && pages < maxPages; pages++ {
		page, next, err := pager.LogPage(a.request(), "", since, cursor)
		require.NoError(a.t, err)
		messages, cursor = append(messages, page...), next
	}
	return messages
}

// awaitPaged fails unless a page shows the message within that long of its post.
func (a account) awaitPaged(p posted, within time.Duration) gateway.Logged {
	a.t.Helper()
	for ; ; a.pause() {
		asked := time.Since(p.at)
		messages := a.readPages(p.at.Add(-lifecycle.ClockMargin))
		if i := slices.IndexFunc(messages, func(m gateway.Logged) bool { return m.Receipt.MessageID == p.id }); i >= 0 {
			return messages[i]
		}
		require.Less(a.t, asked, within, "no page of the account's log has %s", p.id)
	}
}

func TestAccountListsAMessageBeforeACatchUpReads(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, a account) {
		waits := timing(t)
		p := a.post(newMessage(a.to, "."))
		answered := time.Now()
		// The rest of a catch-up's wait is for a post that the gateway acts on late.
		a.awaitListedWithin(p, answered.Sub(p.at)+waits.Settle/60)

		logged := a.awaitPaged(p, waits.CatchUpWait())
		t.Logf("a page had it within %s, and a catch-up waits %s", time.Since(p.at).Round(100*time.Millisecond), waits.CatchUpWait())
		require.False(t, logged.Automatic, "a catch-up would take it for the gateway's own answer to a keyword")
		require.False(t, a.Contract().Sender.Excludes(logged.Sender), "a catch-up would take it for another sender's: %v", logged.Sender)
		require.True(t, logged.Matches(p.Key, p.Text))
	})
}

func TestAccountPricesAMessageWhileWeStillAsk(t *testing.T) {
	onBothAccounts(t, func(t *testing.T, a account) {
		if a.sim != nil {
			a.sim.InjectHistory(1, time.Minute, simulator.Message{
				Protocol: simulator.Protocol(a.Contract().Name), To: a.to, Body: "Older", Status: "delivered", CreatedAt: time.Now().Add(-pricePatience - time.Hour),
			})
		}
		p := a.post(newMessage(a.to, "."))
		a.awaitListed(p)
		fresh := a.awaitReceipt(p, timing(t).FirstPoll(), gateway.Receipt.Priced)
		if fresh.Priced() {
			t.Logf("%s cost %s %s within %s", p.id, fresh.Price, fresh.Currency, time.Since(p.at).Round(100*time.Millisecond))
			require.Equal(t, 1, fresh.Segments)
			if paged := a.awaitPaged(p, allowedLag).Receipt; paged.Priced() {
				require.Equal(t, fresh.Price+fresh.Currency, paged.Price+paged.Currency, "a page and a fetch disagree")
			}
		}

		// A price can take longer than a test, so the account's past shows the lag.
		var priced, old int
		var longest time.Duration
		for _, message := range a.readPages(time.Now().Add(-2 * pricePatience)) {
			age := time.Since(message.CreatedAt)
			if message.Automatic || message.Receipt.State != notice.Delivered {
				continue
			}
			if age > pricePatience {
				old++
			}
			if message.Receipt.Priced() {
				priced++
				continue
			}
			longest = max(longest, age)
			require.Less(t, age, pricePatience, "%s has no price that we can read, and would stay unpriced", message.Receipt.MessageID)
		}
		t.Logf("pages show %d prices; the longest that a delivered text has gone without one is %s", priced, longest.Round(time.Second))
		if a.sim != nil {
			require.True(t, fresh.Priced() && old > 0)
		} else if !fresh.Priced() && old == 0 {
			t.Skip("the text has no price yet, and the pages reach none that is four days old; run this again then")
		}
	})
}

// awaitReceipt returns the message's receipt once it is as wanted, or as it stands that long after its post.
func (a account) awaitReceipt(p posted, within time.Duration, wanted func(gateway.Receipt) bool) gateway.Receipt {
	a.t.Helper()
	for ; ; a.pause() {
		logged, err := a.Fetch(a.request(), p.id)
		require.NoError(a.t, err)
		if wanted(logged.Receipt) || time.Since(p.at) > within {
			return logged.Receipt
		}
	}
}
