package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestAStalePageTakesNoCreditForAColleaguesWork(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	admin := asAdmin(t, shop)
	shop.SetPaused(true)
	notices := servicetest.Notices(1, 3)
	shop.Offer(notices...)
	admin.post(admin.get("/bulk/cancel").form(t)).says(t, http.StatusOK, "3 of 3 canceled.")
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusOK, "Nothing more was done It was already canceled.")

	all, one := admin.get("/bulk/resend?reason=canceled"), admin.get("/notices/shipped-1/resend")
	admin.post("/notices/shipped-1/resend", "")
	admin.post("/notices/shipped-1~2/cancel", "")
	admin.post(one.form(t)).says(t, http.StatusOK, "Nothing more was done It was already resent as shipped-1~2, which is now not sent (canceled).")
	admin.post(all.form(t)).says(t, http.StatusOK, "2 of 3 resent. 1 had been followed up already by a message that was not sent")

	cancel := admin.get("/bulk/cancel")
	shop.SetPaused(false)
	shop.Await("shipped-2~2", notice.Delivered)
	shop.Await("shipped-3~2", notice.Delivered)
	admin.post(cancel.form(t)).says(t, http.StatusOK, "0 of 2 canceled. 2 had gone out already, and could not be stopped.")
	require.Empty(t, shop.Sim.Texts(notices[0].To))
	require.Len(t, shop.Sim.Texts(notices[1].To), 1)
}

func TestResumeCountsWhatAKeyLetsGoAgain(t *testing.T) {
	t.Parallel()
	for name, again := range map[string]bool{"bird": true, "twilio": false} {
		shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true, Env: servicetest.Env{"SENDONCE_GATEWAY": name}})
		shop.Offer(servicetest.Notices(1, 2)...)
		shop.LeaveInDoubt(servicetest.Notice(1), false, &gateway.Error{Class: gateway.Unknown, Detail: "timeout"})
		shop.SetPaused(true)
		asked := asAdmin(t, shop).get("/resume")
		asked.says(t, http.StatusOK, "1 pending notice")
		if again {
			require.Contains(t, asked.text, "1 notice in doubt may be sent too")
		} else {
			require.NotContains(t, asked.text, "in doubt")
		}
	}
}
