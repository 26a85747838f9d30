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

func TestEveryReadShowsWhatWentByRCSUnderThePlainNumber(t *testing.T) {
	t.Parallel()
	for name, sender := range map[string]gateway.Sender{
		"a service":              {Service: simulator.MessagingServiceSID},
		"a service and a number": {Service: simulator.MessagingServiceSID, From: simulator.From},
		"an RCS sender":          {From: simulator.RCSSender},
	} {
		t.Run(name, func(t *testing.T) {
			sim, baseURL := simtest.Start(t, simulator.Options{})
			sim.SetRCS(true)
			sim.SetRewriteNumbers(true)
			client := newClient(t, twilio.Config{
				AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, BaseURL: baseURL, From: sender.From, MessagingServiceSID: sender.Service,
			})
			ctx, posted, m := t.Context(), time.Now(), message
			m.To = "+541155550142"
			sent, err := client.SendOnce(ctx, m, nil)
			require.NoError(t, err)
			require.NoError(t, sim.SetStatus(sent.MessageID, "read", 0))

			for _, q := range []gateway.Query{
				{To: m.To, Text: m.Text, FirstPost: posted, Sender: sender},
				{To: m.To, Text: m.Text, FirstPost: posted},
				{To: m.To, Text: m.Text, FirstPost: posted, Sender: gateway.Sender{From: "+12025550109"}, OtherSenders: []gateway.Sender{sender}},
				{To: m.To, MessageID: sent.MessageID},
			} {
				found, err := client.Lookup(ctx, q)
				require.NoError(t, err)
				require.Equal(t, sent.MessageID, found.MessageID)
			}

			since := posted.Add(-time.Minute)
			fetched, err := client.Fetch(ctx, sent.MessageID)
			require.NoError(t, err)
			paged, _, err := client.LogPage(ctx, sender.From, since, "")
			require.NoError(t, err)
			recent, err := client.Recent(ctx, since)
			require.NoError(t, err)
			read := append(append(paged, recent...), fetched)
			require.NoError(t, client.Log(ctx, since, func(logged gateway.Logged) error {
				read = append(read, logged)
				return nil
			}))
			require.Len(t, read, 4)
			for _, logged := range read {
				require.Equal(t, "+5491155550142", logged.To)
				require.Equal(t, simulator.RCSSender, logged.Sender.From)
				require.False(t, sender.Excludes(logged.Sender))
			}

			_, err = sim.Reply(simulator.Inbound{From: m.To, Body: "STOP"})
			require.NoError(t, err)
			replies, _, err := client.ReplyPage(ctx, since, "")
			require.NoError(t, err)
			require.Len(t, replies, 1)
			require.Equal(t, m.To, replies[0].From)
		})
	}
}
