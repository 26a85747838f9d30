package bird_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

func TestReplyPageKeepsRepliesToItsSender(t *testing.T) {
	t.Parallel()
	const common = `"direction": "inbound", "status": "received", "from": "+12025550142", "created_at": "2026-03-04T12:00:00Z"`
	client, server := serve(t, page(`"c1"`,
		`{"id": "sms_1", "to": "+12025550100", `+common+`}`,
		`{"id": "sms_2", "to": "+12025550177", "text": "STOP", `+common+`}`,
		row("sms_3", `"direction": "outbound", "status": "sent"`)))
	at := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

	replies, next, err := client.ReplyPage(t.Context(), at, "")
	require.NoError(t, err)
	require.Equal(t, []gateway.Reply{{MessageID: "sms_1", From: message.To, To: gateway.Sender{From: "+12025550100"}, ReceivedAt: at}}, replies)
	require.Equal(t, "created_after=2026-03-04T12%3A00%3A00Z&direction=inbound&limit=100", server.Requests()[0].URL.RawQuery)

	_, _, err = client.ReplyPage(t.Context(), at, next)
	require.Error(t, err, "a cursor that does not move would be followed for ever")
}

func TestOptOutIsKnownByItsCode(t *testing.T) {
	t.Parallel()
	for code, status := range map[string]int{"E12077": 422, "E25000": 403} {
		client, _ := serve(t, refuse(status, code, "Renamed"))
		_, err := client.SendOnce(t.Context(), message, nil)
		require.Equal(t, gateway.Rejected, gateway.Classify(err).Class, code)
		require.True(t, gateway.Classify(err).OptedOut, code)
	}
}
