package main

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

func TestTheSimulatorsFlagsReachTheGateway(t *testing.T) {
	t.Parallel()
	var trouble simulator.Trouble
	cmd := &cobra.Command{}
	addTroubleFlags(cmd, &trouble)
	require.NoError(t, cmd.ParseFlags([]string{"--refuse", "21606:+44", "--rewrite-numbers", "--history", "3", "--other-app", "2", "--fail-list", "1"}))
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	defer server.Close()
	defer sim.Close()
	require.NoError(t, trouble.Apply(sim))
	client, err := twilio.New(twilio.Config{AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, From: simulator.From, BaseURL: server.URL})
	require.NoError(t, err)

	_, err = client.SendOnce(t.Context(), gateway.Message{To: "+447700900142", Text: "Shipped"}, nil)
	require.Equal(t, "twilio:21606", gateway.Classify(err).Code)
	_, err = client.SendOnce(t.Context(), gateway.Message{To: "+541155550142", Text: "Shipped"}, nil)
	require.NoError(t, err)
	var logged []gateway.Logged
	read := func() error {
		return client.Log(t.Context(), time.Time{}, func(message gateway.Logged) error {
			logged = append(logged, message)
			return nil
		})
	}
	require.Error(t, read())
	require.NoError(t, read())
	require.Len(t, logged, 6)
	require.Equal(t, "+5491155550142", logged[0].To)
	require.Equal(t, simulator.OtherFrom, logged[1].Sender.From)
}

func TestTheSimulatorsRCSFlagReachesAMessagingService(t *testing.T) {
	t.Parallel()
	var trouble simulator.Trouble
	cmd := &cobra.Command{}
	addTroubleFlags(cmd, &trouble)
	require.NoError(t, cmd.ParseFlags([]string{"--rcs"}))
	sim, url := simtest.Start(t, simulator.Options{})
	require.NoError(t, trouble.Apply(sim))
	client, err := twilio.New(twilio.Config{
		AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, MessagingServiceSID: simulator.MessagingServiceSID, BaseURL: url,
	})
	require.NoError(t, err)

	_, err = client.SendOnce(t.Context(), gateway.Message{To: "+12025550142", Text: "Shipped"}, nil)
	require.NoError(t, err)
	require.Equal(t, simulator.RCSSender, sim.Texts("+12025550142")[0].From)
}

func TestTheSimulatorNamesAMistypedFlag(t *testing.T) {
	t.Parallel()
	for _, mistake := range [][2]string{
		{"--down", "10s/5s"}, {"--down", "5s"}, {"--refuse", "429"}, {"--refuse", "21606:GB"},
		{"--queued-rows", "middle"}, {"--list-disorder", "0/1m"}, {"--list-lag", "-1s"}, {"--rate-limit", "-1"},
		{"--price", "1,50"}, {"--currency", "$"}, {"--price-lag", "-1s"}, {"--inbound-url", "twilio/inbound"}, {"--smtp-addr", "2525"},
	} {
		code, printed := run(t, nil, "simulator", "--addr", "127.0.0.1:0", mistake[0]+"="+mistake[1])
		require.Equal(t, 1, code)
		require.Contains(t, printed, mistake[0])
		require.NotContains(t, printed, "Usage:")
	}
}
