package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestCancelThenResendIsOneText(t *testing.T) {
	c := start(t, servicetest.Options{})
	later := servicetest.Notice(1)
	later.SendAfter = notice.At(time.Now().Add(time.Hour))
	c.Offer(later)
	c.post("/v1/notices/shipped-1/resend", "").problem(409, "")
	c.post("/v1/notices/shipped-1/resolve", `{"absent": true}`).problem(409, "")

	for range 2 {
		require.Equal(t, notice.Canceled, c.post("/v1/notices/shipped-1/cancel", "").record(200).Reason)
	}
	require.Equal(t, "api", c.get("/v1/notices/shipped-1").record(200).History[1].By)

	require.Equal(t, "shipped-1~2", c.post("/v1/notices/shipped-1/resend", "").record(201).ID)
	require.Equal(t, "shipped-1", c.post("/v1/notices/shipped-1/resend", "").record(200).ResendOf)
	c.AwaitSent("shipped-1~2")
	c.post("/v1/notices/shipped-1%7E2/cancel", "").problem(409, "")
	c.AwaitPasses(1)
	require.Len(t, c.Sim.Texts(later.To), 1)
}

func TestResolve(t *testing.T) {
	c := start(t, servicetest.Options{})
	c.Sim.Script(servicetest.Phone(1), simulator.Reset(true).And(simulator.ListLate(time.Hour)).And(simulator.DropCallbacks()))
	c.Sim.Script(servicetest.Phone(2), simulator.Reset(false))
	c.Offer(servicetest.Notices(1, 2)...)
	c.Await("shipped-1", notice.Unconfirmed)
	c.Await("shipped-2", notice.Unconfirmed)

	for body, field := range map[string]string{
		``: "", `{}`: "", `null`: "", `[]`: "", `{"absent": false}`: "", `{"absent": true, "message_id": "SM1"}`: "",
		`{"absent": true, "messageid": "SM1"}`: "", `{"absent": true} {}`: "",
		`{"absent": "yes"}`: "absent", `{"message_id": 7}`: "message_id", `{"message_id": "a\u0000"}`: "message_id",
	} {
		c.post("/v1/notices/shipped-1/resolve", body).problem(422, field)
	}

	c.Until("the settle time has passed", func() bool {
		entry, err := c.Ledger.Load(t.Context(), "shipped-2")
		return err == nil && entry.Settled()
	})
	require.Equal(t, notice.Absent, c.post("/v1/notices/shipped-2/resolve", `{"absent": true}`).record(200).Reason)
	require.Empty(t, c.Sim.Texts(servicetest.Phone(2)))

	texts := c.Sim.Texts(servicetest.Phone(1))
	require.Len(t, texts, 1)
	require.Equal(t, texts[0].ID, c.post("/v1/notices/shipped-1/resolve", `{"message_id": "`+texts[0].ID+`"}`).record(200).MessageID)
}
