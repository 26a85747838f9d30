package twilio_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestLogPageTakesAThousandAndStopsAtTheWindow(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t)
	newest := time.Now()
	sim.InjectHistory(5000, time.Second, simulator.Message{Body: "Shipped", CreatedAt: newest})
	since := newest.Add(-1499 * time.Second)

	first, cursor, err := client.LogPage(t.Context(), "", since, "")
	require.NoError(t, err)
	require.Len(t, first, 1000)
	second, cursor, err := client.LogPage(t.Context(), "", since, cursor)
	require.NoError(t, err)
	require.Len(t, second, 500)
	require.Empty(t, cursor)
	require.Equal(t, 2, sim.Reads())
}

func TestCostOfAMessage(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]gateway.Receipt{
		`"num_segments": "2", "price": "-0.01580", "price_unit": "usd"`: {Segments: 2, Price: "0.01580", Currency: "USD"},
		`"num_segments": "1", "price": "0.00000", "price_unit": "EUR"`:  {Segments: 1, Price: "0.00000", Currency: "EUR"},
		`"num_segments": "0", "price": null, "price_unit": "USD"`:       {},
		`"num_segments": null, "price": "-0.0075", "price_unit": null`:  {},
		`"num_segments": "-1", "price": "free", "price_unit": "USD"`:    {},
	} {
		client, _ := serve(t, canned.Answer(201, `{"sid": "`+sid+`", "status": "queued", `+fields+`}`))
		receipt, err := client.SendOnce(t.Context(), message, nil)
		require.NoError(t, err)
		want.MessageID, want.State = sid, notice.Accepted
		require.Equal(t, want, receipt, fields)
	}
}
