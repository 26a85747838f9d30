package twilio_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
	"github.com/sendonce/sendonce/notice"
)

func simulated(t *testing.T) (*twilio.Client, *simulator.Simulator) {
	sim, baseURL := simtest.Start(t, simulator.Options{})
	sim.SetCallbacksOff(true)
	return newClient(t, twilio.Config{
		AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, APIKey: simulator.APIKey, APISecret: simulator.APISecret,
		MessagingServiceSID: simulator.MessagingServiceSID, BaseURL: baseURL, PublicURL: publicURL,
	}), sim
}

func TestCallbackThroughAProxy(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t)
	receipts := make(chan map[string]gateway.Receipt, 1)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, receipt, err := client.ReadCallback(r)
		if err != nil {
			w.WriteHeader(http.StatusForbidden)
		}
		receipts <- map[string]gateway.Receipt{key: receipt}
	}))
	t.Cleanup(service.Close)
	sim.SetCallbackProxy(service.URL)

	sent, err := client.SendOnce(t.Context(), message, nil)
	require.NoError(t, err)
	status, err := sim.Callback(sent.MessageID, "delivered", 0)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status)
	require.Equal(t, map[string]gateway.Receipt{message.Key: {MessageID: sent.MessageID, State: notice.Delivered}}, <-receipts)
}

func TestLookupFindsAQueuedAndRewrittenMessage(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t)
	sim.SetTrial(true)
	sim.SetSmartEncoding(true)
	sim.SetShortenLinks(true)
	m := message
	m.Text = "It’s “shipped” — https://shop.example/orders/1042"
	q := gateway.Query{Key: m.Key, To: m.To, Text: m.Text, FirstPost: time.Now(), LastPost: time.Now()}
	sim.Script(m.To, simulator.StayQueued())
	sent, err := client.SendOnce(t.Context(), m, nil)
	require.NoError(t, err)

	found, err := client.Lookup(t.Context(), q)
	require.NoError(t, err)
	require.Equal(t, sent.MessageID, found.MessageID)

	sim.SetRedacted(true)
	_, err = client.Lookup(t.Context(), q)
	require.ErrorIs(t, err, gateway.ErrInconclusive)
}

func TestLookupFindsARewrittenNumber(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t)
	sim.SetRewriteNumbers(true)
	for _, to := range []string{"+541155550142", "+5215555550142", "+551155550142"} {
		m := message
		m.To = to
		posted := time.Now()
		receipt, err := client.SendOnce(t.Context(), m, nil)
		require.NoError(t, err)
		logged, err := client.Fetch(t.Context(), receipt.MessageID)
		require.NoError(t, err)
		require.NotEqual(t, to, logged.To)

		for _, q := range []gateway.Query{
			{Key: m.Key, To: to, Text: m.Text, FirstPost: posted, LastPost: posted, Sender: client.Contract().Sender},
			{To: to, MessageID: receipt.MessageID},
		} {
			found, err := client.Lookup(t.Context(), q)
			require.NoError(t, err, to)
			require.Equal(t, receipt.MessageID, found.MessageID)
		}
	}
}
