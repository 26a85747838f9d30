package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestAResendOfACanceledNoticeKeepsItsTime(t *testing.T) {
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
	require.Equal(t, notice.WaitSendAfter, c.get("/v1/notices/shipped-1%7E2").record(200).Reason)
	c.AwaitPasses(1)
	require.Empty(t, c.Sim.Texts(later.To))
}

func TestAResendCorrectsWhatItIsGivenAndRefusesTheRest(t *testing.T) {
	c := start(t, servicetest.Options{})
	c.Sim.Script(servicetest.Phone(1), simulator.Refuse(simulator.CodeInvalidNumber))
	c.Offer(servicetest.Notice(1))
	c.Await("shipped-1", notice.NotSent)
	require.Equal(t, "twilio:21211", c.get("/v1/notices/shipped-1").record(200).Code)

	for body, field := range map[string]string{
		`{"send_after": "2030-01-01T00:00:00Z"}`: "", `{"country": "DE"}`: "country", `{"to": "555"}`: "to", `{"to": 7}`: "to",
		`{"text": " "}`: "text", "{\"text\": \"\xe9\"}": "",
	} {
		c.post("/v1/notices/shipped-1/resend", body).problem(422, field)
	}
	c.post("/v1/notices/shipped-1/resend?to=%2B12025550143", "").problem(400, "to")
	c.post("/v1/notices/shipped-1/cancel", `{"force": true}`).problem(422, "")

	c.post("/v1/notices/shipped-1/resend", `{"to": "(202) 555-0143", "country": "US", "text": "It has left."}`).record(201)
	c.post("/v1/notices/shipped-1/resend", `{"to": "+12025550144"}`).problem(409, "")
	c.AwaitSent("shipped-1~2")
	c.post("/v1/notices/shipped-1~2/cancel", "{}").problem(409, "")
	require.Equal(t, "It has left.", c.Sim.Texts("+12025550143")[0].Body)
	require.Equal(t, 1, c.Sim.MessageCount())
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
	c.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Status: 500} })
	c.post("/v1/notices/shipped-2/resolve", `{"absent": true}`).problem(409, "")
	require.Equal(t, notice.Absent, c.post("/v1/notices/shipped-2/resolve", `{"absent": true, "force": true}`).record(200).Reason)
	require.Empty(t, c.Sim.Texts(servicetest.Phone(2)))

	c.Sim.SetReadHook(nil)
	texts := c.Sim.Texts(servicetest.Phone(1))
	require.Len(t, texts, 1)
	require.Equal(t, texts[0].ID, c.post("/v1/notices/shipped-1/resolve", `{"message_id": "`+texts[0].ID+`"}`).record(200).MessageID)
}

func TestAnyTokenThatResendsIsToldThatTheAbsenceWasNeverProved(t *testing.T) {
	c := withTokens(t, intakeOnly)
	n := branded(1, "acme")
	c.Offer(n)
	c.LeaveInDoubt(n, false, &gateway.Error{Class: gateway.Unknown, Detail: "it timed out"})
	c.Exec(`UPDATE lab.entry SET account = 'retired', first_post_at = now() - interval '1 hour', last_post_at = now() - interval '1 hour'`)
	c.as("act").post("/v1/notices/shipped-1/resolve", `{"absent": true, "force": true}`).record(200)
	require.Equal(t, 200, c.as("acme").call(http.MethodPut, "/v1/opt-outs/"+n.To+"?brand=acme", nil).status)

	const unproved = "It was never proved that shipped-1 was not sent, so the customer may be told twice."
	require.Equal(t, unproved, c.as("act").post("/v1/notices/shipped-1/resend", "").record(201).Next, "it may not read of the opt-out")
	require.Regexp(t, "^"+unproved+".*opted out", c.as("acme").post("/v1/notices/shipped-1/resend", "").record(200).Next)
}
