package webhook_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

const replyJobs = `SELECT count(*) FROM sendonce.river_job WHERE kind = 'reply_webhook'`

func TestAReplyIsPostedOnceAndOnlyIfAskedFor(t *testing.T) {
	o := start(t, http.StatusOK, servicetest.Options{})
	o.Reply(servicetest.Phone(1), "Leave it next door")
	require.Zero(t, o.Count(replyJobs))

	o.Stop()
	o.Options.Env["SENDONCE_WEBHOOK_EVENTS"] = "reply"
	o.Start()
	message, err := o.Sim.Reply(simulator.Inbound{From: servicetest.Phone(1), Body: "Stop please", Repeats: 2})
	require.NoError(t, err)
	got := o.next()
	require.Equal(t, []string{"reply.received", message.ID, servicetest.Phone(1), "Stop please", "stop"},
		[]string{got.Type, got.Data.ID, got.Data.From, got.Data.Text, got.Data.Keyword})
	require.Equal(t, 1, o.Count(replyJobs))
	require.Zero(t, o.Count(replyJobs+` AND river_job::text ~ 'please|202555'`))
}
