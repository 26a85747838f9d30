package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestSupportExportsACustomerAndOnlyAnAdminErases(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	support, admin := asSupport(t, shop), asAdmin(t, shop)
	const phone, address = "+12025550142", "buyer+shop@example.com"
	shop.Offer(notice.Notice{ID: "one", To: phone, Email: address, Text: "Parcel one"})

	for _, p := range []page{support.get(numberPage(phone)), support.search(address)} {
		require.NotContains(t, p.text, "Erase the customer")
		file := support.get(p.link(t, "Export the customer"))
		require.Contains(t, file.header.Get("Content-Disposition"), "attachment")
		var export customer.Export
		require.NoError(t, json.Unmarshal([]byte(file.html), &export))
		require.Len(t, export.Notices, 1)
		require.Equal(t, "Parcel one", export.Notices[0].Text)
	}
	admin.get("/customer/forget?contact=nobody").says(t, http.StatusBadRequest)

	link := admin.get(numberPage(phone)).link(t, "Erase the customer")
	asked := admin.get(link)
	asked.says(t, http.StatusOK, "1 notice and 0 replies")
	support.post(asked.form(t)).says(t, http.StatusForbidden)
	shop.Offer(notice.Notice{ID: "two", To: phone, Text: "Parcel two"})
	admin.post(asked.form(t)).says(t, http.StatusOK, "nothing was erased", "2 notices")
	require.Equal(t, phone, shop.Get("one").To)
	shop.Offer(notice.Notice{ID: "three", To: phone, Email: address, Text: "Parcel three"})
	admin.get(admin.search(address).link(t, "Erase the customer")).says(t, http.StatusOK, address+" has 2 notices")

	admin.post(admin.get(link).form(t)).says(t, http.StatusOK, "Canceled 3 notices. Erased 3 notices", "holds no notice or reply")
	require.Empty(t, shop.Get("one").To)
	for _, line := range shop.Logs.All() {
		require.NotRegexp(t, `5550142|buyer`, fmt.Sprint(line.Message, line.ContextMap()))
	}
}
