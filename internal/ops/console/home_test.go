package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func movedShop(t *testing.T) *servicetest.Shop {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{NoWork: true})
	shop.Offer(servicetest.Notice(0))
	shop.Exec(`UPDATE sendonce.home SET run = 'another', place = 'another'`)
	shop.Start()
	return shop
}

func TestEveryPageOfAMovedLedgerSaysSoAndOnlyAnAdminDecides(t *testing.T) {
	shop := movedShop(t)
	admin, support := asAdmin(t, shop), asSupport(t, shop)
	for _, path := range []string{"/", "/notices", "/notices/shipped-0", "/replies", "/cost", "/runbook"} {
		admin.get(path).says(t, http.StatusOK, "Nothing is being sent", "It is the real one…", "It is a copy…")
		support.get(path).says(t, http.StatusOK, "This ledger has moved", "Tell an admin")
	}
	support.get("/resume/real").says(t, http.StatusForbidden)
	support.post("/resume/copy", "halt=moved").says(t, http.StatusForbidden)

	asCopy, stale := admin.get("/resume/copy").form(t)
	asReal, form := admin.get(admin.get("/").link(t, "It is the real one")).form(t)
	admin.post(asReal, form+"&since=soon").says(t, http.StatusOK, "could not be read")
	admin.post(asReal, form+"&since=2999-01-01").says(t, http.StatusOK, "in the future")
	admin.post(asReal, form+"&since=6h&nothing_lost=true").says(t, http.StatusOK, "Either give a time")
	admin.post(asReal, form+"&since=2020-03-01").says(t, http.StatusOK, "This is the real ledger", "Catching up", "since 2020-03-01 00:00:00 UTC")
	admin.post(asCopy, stale).says(t, http.StatusOK, "Nothing was changed")
	require.Equal(t, notice.WaitCatchingUp, shop.Get("shipped-0").Reason)
	admin.get("/notices/shipped-0").says(t, http.StatusOK, "may or may not have gone out", "read for forgotten texts")

	admin.post("/notices/shipped-0/cancel", "").says(t, http.StatusOK, "We will not send it from now on", "If no message exists, it closes as not sent")
	_, form = admin.get(asReal).form(t)
	require.NotContains(t, admin.post(asReal, form+"&nothing_lost=true").text, "Catching up")
}

func TestAnAdminCallsALedgerACopy(t *testing.T) {
	shop := movedShop(t)
	admin := asAdmin(t, shop)
	admin.post(admin.get("/resume/copy").form(t)).says(t, http.StatusOK, "Open notices canceled: 1")
	require.Equal(t, notice.Canceled, shop.Get("shipped-0").Reason)
	admin.get("/resume/copy").says(t, http.StatusOK, "does not wait for anyone")
}
