package twilio_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

// busyAccount has a hundred pages of history, and five messages from the last hour.
type busyAccount struct {
	*simulator.Simulator
	client *twilio.Client
	recent []string
}

func newBusyAccount(t *testing.T, place simulator.QueuedPlace) *busyAccount {
	sim, url := simtest.Start(t, simulator.Options{MaxPageSize: 10})
	client, err := twilio.New(twilio.Config{AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, From: simulator.From, BaseURL: url})
	require.NoError(t, err)
	account := &busyAccount{Simulator: sim, client: client}
	sim.SetQueuedPlace(place)
	sim.InjectHistory(1000, time.Minute, simulator.Message{Body: "Old", CreatedAt: time.Now().Add(-2 * time.Hour)})
	for range 5 {
		account.add("delivered")
	}
	return account
}

func (a *busyAccount) add(status string) string {
	id := a.Inject(simulator.Message{To: "+12025550142", Body: "New", Status: status, CreatedAt: time.Now().Add(-time.Minute)}).ID
	a.recent = append(a.recent, id)
	return id
}

func (a *busyAccount) readLastHour(t *testing.T, whole bool) (ids []string, complete bool) {
	complete, err := a.client.ReadLog(t.Context(), gateway.LogRead{Since: time.Now().Add(-time.Hour), Whole: whole}, func(message gateway.Logged) error {
		ids = append(ids, message.Receipt.MessageID)
		return nil
	})
	require.NoError(t, err)
	return ids, complete
}

func TestReadLogStopsAtItsWindowAndSaysIfThatCouldHideAQueuedMessage(t *testing.T) {
	t.Parallel()
	for place, wantComplete := range map[simulator.QueuedPlace]bool{simulator.QueuedFirst: true, simulator.QueuedInPlace: true, simulator.QueuedLast: false} {
		account := newBusyAccount(t, place)
		ids, complete := account.readLastHour(t, false)
		require.ElementsMatch(t, account.recent, ids)
		require.False(t, complete, "no queued message showed where the list puts them")
		require.Equal(t, 2, account.Reads())

		account.add("queued")
		ids, complete = account.readLastHour(t, false)
		require.Equal(t, wantComplete, complete, place)
		require.Equal(t, wantComplete, len(ids) == len(account.recent), place)
		require.Equal(t, 4, account.Reads())

		ids, complete = account.readLastHour(t, true)
		require.True(t, complete)
		require.ElementsMatch(t, account.recent, ids, place)
	}
}

func TestAMessageThatLeavesTheQueueDuringAReadIsVisitedOnce(t *testing.T) {
	t.Parallel()
	for _, place := range []simulator.QueuedPlace{simulator.QueuedFirst, simulator.QueuedLast} {
		account := newBusyAccount(t, place)
		var queued []string
		for range 15 {
			queued = append(queued, account.add("queued"))
		}
		account.SetReadHook(func(read simulator.Request) simulator.ReadFault {
			if read.Query.Get("Page") == "1" {
				for _, id := range queued {
					_ = account.SetStatus(id, "sent", 0) // The ids are the simulator's own.
				}
			}
			return simulator.ReadFault{}
		})
		ids, complete := account.readLastHour(t, true)
		require.True(t, complete)
		require.ElementsMatch(t, account.recent, ids, place)
	}
}
