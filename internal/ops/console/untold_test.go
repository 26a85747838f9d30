package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestACustomerWithSeveralParcelsCountsOnce(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	notices := servicetest.Notices(1, 3)
	notices[1].To, notices[2].To = notices[0].To, notices[0].To
	shop.Offer(notices...)
	admin := asAdmin(t, shop)
	overview := admin.get("/")
	overview.says(t, http.StatusOK, "1 customer has not been told (3 notices)")
	require.Len(t, admin.get(overview.link(t, "3 notices")).listed(), 3)
}
