package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestAParcelIsFoundAndItsSilentNoticesReadAsWhatTheyAre(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	shipped := servicetest.Notice(1)
	shipped.Parcel, shipped.Priority, shipped.Metadata = "box-a", notice.High, `{"customer": "<b>Ann</b>"}`
	shop.Offer(shipped)
	shop.AwaitSent(shipped.ID)
	shop.Offer(notice.Notice{ID: "gone", Withdraw: true, Parcel: "box-a"}, notice.Notice{ID: "told", AlreadyTold: true, Parcel: "box-b"})
	shop.Await("gone", notice.NotSent)
	shop.Await("told", notice.NotSent)

	admin := asAdmin(t, shop)
	require.Equal(t, []string{"gone", shipped.ID}, admin.get("/notices?parcel=box-a").listed())
	require.Equal(t, []string{"gone", shipped.ID}, admin.search("box-a").listed())
	story := admin.get("/notices/" + shipped.ID)
	story.says(t, http.StatusOK, "Metadata", "Ann", "High", "Every notice about this parcel", "Withdraws the parcel box-a")
	require.NotContains(t, story.html, "<b>Ann")

	told := admin.search("box-b")
	require.Equal(t, "/notices/told", told.path)
	told.says(t, http.StatusOK, "You were told by our earlier system")
	for _, silent := range []page{told, admin.get("/notices/gone"), admin.get("/notices?parcel=box-b")} {
		require.NotRegexp(t, `erased|we canceled|Resend…|Cancel…|the template`, silent.html)
	}
	require.NotContains(t, told.html, "Every notice about this parcel")
}
