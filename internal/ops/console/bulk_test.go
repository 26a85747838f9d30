package console_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestOneActionTellsJustThoseWhoWereMissed(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: patient, Unverified: true})
	admin, elsewhere := asAdmin(t, shop), asAdmin(t, shop)
	elsewhere.url = shop.AddReplica()
	end := func(n notice.Notice, fault simulator.Fault, state notice.State) notice.Notice {
		shop.Sim.Script(n.To, fault)
		shop.Offer(n)
		shop.Await(n.ID, state)
		return n
	}
	missed := []notice.Notice{
		end(servicetest.Notice(1), simulator.Undelivered(30008), notice.Undelivered),
		end(servicetest.Notice(2), simulator.Refuse(simulator.CodeInvalidNumber), notice.NotSent),
	}
	arrivesLate := end(servicetest.Notice(3), simulator.Undelivered(30008), notice.Undelivered)
	end(servicetest.Notice(4), simulator.Normal(), notice.Delivered)
	optedOut := end(servicetest.Notice(5), simulator.Refuse(21610), notice.NotSent)
	canceled := servicetest.Notice(6)
	canceled.SendAfter = "2999-01-01T00:00:00Z"
	shop.Offer(canceled)
	admin.post("/notices/shipped-6/cancel", "")

	asked := admin.get(admin.get("/").link(t, "Resend to those who were missed"))
	asked.says(t, http.StatusOK, "Resend 3 notices?", "2 notices that match are left out")
	admin.get("/bulk/resend").says(t, http.StatusOK, "Resend 3 notices?")
	admin.get("/bulk/resend?id=shipped-4&id=shipped-6").says(t, http.StatusOK, "Nothing to resend")
	admin.get("/bulk/resend?reason=canceled").says(t, http.StatusOK, "Resend 1 notice?")
	admin.get("/bulk/resend?state=delivered").says(t, http.StatusOK, "Resend 1 notice?", "would get it twice")

	unseen := end(servicetest.Notice(7), simulator.Undelivered(30008), notice.Undelivered)
	late := shop.Get(arrivesLate.ID)
	_, err := shop.Ledger.Adopt(t.Context(), late.Entry, lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: late.MessageID, State: notice.Delivered}})
	require.NoError(t, err)

	// The first resend fails too, and a repeat of the form must not resend that one.
	shop.Sim.Script(missed[0].To, simulator.Undelivered(30008))
	action, form := asked.form(t)
	var clicks sync.WaitGroup
	for _, v := range []visitor{admin, elsewhere} {
		clicks.Go(func() { v.post(action, form) })
	}
	clicks.Wait()
	shop.Await("shipped-1~2", notice.Undelivered)
	shop.Await("shipped-2~2", notice.Delivered)
	elsewhere.post(action, form).says(t, http.StatusOK, "0 of 3 resent. 1 had been resent already. 1 had been followed up already by a message that was not sent or did not arrive.", "1 changed after you saw the count")

	require.Equal(t, 2, shop.Count(`SELECT count(*) FROM sendonce.notice WHERE resend_of IS NOT NULL`))
	require.Len(t, shop.Sim.Received(missed[1].To), 1)
	for _, n := range []notice.Notice{arrivesLate, optedOut, unseen} {
		require.Len(t, shop.Sim.Posts(n.To), 1, n.ID)
	}
}

func TestThousandsAreCanceledAndNoneThatCameLater(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true})
	notices := servicetest.Notices(1, 2501)
	shop.Offer(notices[:2500]...)
	admin := asAdmin(t, shop)
	asked := admin.get(admin.get("/notices?prefix=shipped-").link(t, "Cancel all"))
	asked.says(t, http.StatusOK, "Cancel 2,500 notices?")
	shop.Offer(notices[2500])

	action, form := asked.form(t)
	admin.post(action, form[:len(form)/2]).says(t, http.StatusBadRequest, "Nothing was changed")
	admin.post(action, form).says(t, http.StatusOK, "2,500 of 2,500 canceled.")
	admin.post(action, form).says(t, http.StatusOK, "0 of 2,500 canceled. 2,500 had been canceled already.")
	require.Equal(t, []string{"shipped-2501"}, admin.get("/notices?state=pending").listed())
}
