package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// patient keeps a notice unconfirmed for the whole of a test.
var patient = servicetest.Env{"SENDONCE_SETTLE": "30m"}

func TestCancelThenResendSendsOneText(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient})
	later := servicetest.Notice(1)
	later.SendAfter = notice.At(time.Now().Add(time.Hour))
	shop.Offer(later)
	admin := asAdmin(t, shop)

	admin.post("/notices/shipped-1/resend", "").says(t, http.StatusConflict, "Nothing was changed", "It is still pending")
	admin.get("/notices/shipped-1/cancel").says(t, http.StatusOK, "Cancel shipped-1?", later.Text)
	require.Equal(t, notice.Pending, shop.Get(later.ID).State, "asking changes nothing")
	require.NotContains(t, admin.get("/notices/shipped-1?after=cancel").html, `role="status"`)
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusOK, "Your text was not sent, because we canceled it.", "by admin (console)")

	admin.get("/notices/shipped-1/resend").says(t, http.StatusOK, "Send it again")
	for range 2 {
		resend := admin.post("/notices/shipped-1/resend", "")
		resend.says(t, http.StatusOK, "Resend of shipped-1")
		require.Equal(t, "/notices/shipped-1~2", resend.path)
	}
	shop.Await("shipped-1~2", notice.Delivered)
	require.Len(t, shop.Sim.Texts(later.To), 1)
	require.Contains(t, admin.get("/notices/shipped-1").html, `href="/notices/shipped-1~2"`)
	admin.get("/notices/shipped-1~2/resend").says(t, http.StatusOK, "the customer will have it twice")
	admin.post("/notices/shipped-1~2/cancel", "").says(t, http.StatusConflict, "It is already delivered")
	admin.post("/notices/nothing/cancel", "").says(t, http.StatusNotFound, "No notice has that id")

	_, err := shop.Ledger.Forget(t.Context(), later.To, "test")
	require.NoError(t, err)
	erased := admin.get("/notices/shipped-1~2")
	erased.says(t, http.StatusOK, "Its number and text have been erased")
	require.NotContains(t, erased.html, "/resend")
}

func TestResolveTakesAMessageIDOrTheOperatorsWord(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient})
	hidden, vanished := servicetest.Notice(1), servicetest.Notice(2)
	shop.Sim.Script(hidden.To, simulator.ServerError(true).And(simulator.ListLate(time.Hour)).And(simulator.DropCallbacks()))
	shop.Sim.Script(vanished.To, simulator.ServerError(false))
	shop.Offer(hidden, vanished)
	shop.Await(hidden.ID, notice.Unconfirmed)
	shop.Await(vanished.ID, notice.Unconfirmed)
	admin := asAdmin(t, shop)
	admin.get("/").says(t, http.StatusOK, "Unconfirmed 2 Oldest: "+shop.Status().OldestUnconfirmedID)

	admin.post("/notices/shipped-1/resolve", "").says(t, http.StatusUnprocessableEntity, "A message id is")
	admin.post("/notices/shipped-1/resolve", "message_id="+strings.Repeat("a", 5000)).says(t, http.StatusBadRequest, "Nothing was changed")
	unknown := "SM" + strings.Repeat("0", 32)
	refused := admin.post("/notices/shipped-1/resolve", "message_id="+unknown)
	refused.says(t, http.StatusConflict, "The gateway has no message with that id.")
	require.Contains(t, refused.html, `value="`+unknown+`"`, "what was typed is kept")
	message := shop.Sim.Texts(hidden.To)[0].ID
	admin.post("/notices/shipped-1/resolve", "message_id=+"+message).says(t, http.StatusOK, "as message "+message, "by admin (console)")

	require.NotContains(t, admin.get("/notices/shipped-2/resolve").html, `name="absent"`)
	admin.post("/notices/shipped-2/resolve", "absent=true").says(t, http.StatusConflict, "could still become a text")
	shop.Exec(`UPDATE sendonce.notice SET version = version + 1, first_post_at = first_post_at - interval '1 hour',
		last_post_at = last_post_at - interval '1 hour', due_at = now() + interval '1 hour' WHERE id = 'shipped-2';
		UPDATE sendonce.notice SET first_post_at = first_post_at - interval '2 hours', last_post_at = last_post_at - interval '2 hours',
		version = version + 1 WHERE id = 'shipped-1'`)
	require.Contains(t, admin.get("/notices/shipped-2/resolve").html, `name="absent"`)
	admin.post("/notices/shipped-2/resolve", "absent=true").says(t, http.StatusOK, "Resolved as not sent", "by admin (console)")
	require.Empty(t, shop.Sim.Texts(vanished.To))
}
