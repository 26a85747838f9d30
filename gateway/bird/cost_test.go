package bird_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/notice"
)

func TestCostOfAMessage(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]gateway.Receipt{
		`"segments": {"count": 2}, "cost": {"amount": "0.0158", "currency_code": "EUR"}`: {Segments: 2, Price: "0.0158", Currency: "EUR"},
		`"segments": {"count": 1}, "cost": null`:                                         {Segments: 1},
		`"segments": null, "cost": {"amount": null, "currency_code": "EUR"}`:             {},
		`"segments": "two", "cost": ["in a new shape"]`:                                  {},
	} {
		client, _ := serve(t, canned.Answer(202, `{"id": "sms_1", "status": "accepted", `+fields+`}`))
		receipt, err := client.SendOnce(t.Context(), message, nil)
		require.NoError(t, err)
		want.MessageID, want.State = "sms_1", notice.Accepted
		require.Equal(t, want, receipt, fields)
	}
}
