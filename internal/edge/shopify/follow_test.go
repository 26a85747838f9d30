package shopify_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ops/doctor"
	"github.com/sendonce/sendonce/notice"
)

type fulfillment = simulator.Fulfillment

// following is a running shop that has the examples of both folders.
func following(t *testing.T) (shop *servicetest.Shop, folder string) {
	folder = t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(examples)))
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../../examples/shopify-updates")))
	shop = newShop(t, folder)
	shop.Start()
	return shop, folder
}

// shipment returns fulfillment n as it was created, an hour ago.
func shipment(n int) fulfillment {
	at := time.Now().Add(-time.Hour).Truncate(time.Second)
	return fulfillment{ID: uint64(n), Order: fmt.Sprint("#", n), Status: "success", Phone: servicetest.Phone(n), CreatedAt: at, UpdatedAt: at}
}

// after returns the fulfillment that many minutes after its creation, with that tracking number and shipment status.
func after(f fulfillment, minutes int, tracking, status string) fulfillment {
	f.UpdatedAt, f.TrackingNumber, f.ShipmentStatus = f.CreatedAt.Add(time.Duration(minutes)*time.Minute), tracking, status
	return f
}

func with(f fulfillment, status string) fulfillment {
	f.Status = status
	return f
}

func tell(t *testing.T, shop *servicetest.Shop, webhooks ...fulfillment) (last string) {
	for _, f := range webhooks {
		var err error
		last, err = f.Post(t.Context(), shop.URL+"/shopify/default", secret)
		assert.NoError(t, err)
	}
	return last
}

// received waits until no notice is open, and returns the texts of the shipment's phone.
func received(shop *servicetest.Shop, f fulfillment) []string {
	shop.Until("every notice is closed", func() bool { return shop.Count("SELECT count(*) FROM sendonce.open") == 0 })
	return shop.SentTo(f.Phone)
}

func TestAFulfillmentThatSucceedsDaysLaterIsTextedOnce(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	f := shipment(1)
	f.CreatedAt = f.CreatedAt.AddDate(0, 0, -5)
	require.Contains(t, tell(t, shop, with(after(f, 0, "", ""), "pending")), "skipped")
	require.Equal(t, "created: shopify-1", tell(t, shop, f))
	require.Equal(t, "repeated: shopify-1", tell(t, shop, with(after(f, 1, "", ""), "open"), f))
	require.Equal(t, []string{"Your order #1 has shipped."}, received(shop, f))
	require.Equal(t, f.UpdatedAt.Format(time.RFC3339), shop.Get("shopify-1").OccurredAt)
}

func TestUpdatesOfParcelsFromBeforeTheWebhookLeaveNobodyUntold(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	quiet, moving := shipment(1), shipment(2)
	quiet.CreatedAt, moving.CreatedAt = quiet.CreatedAt.AddDate(0, 0, -5), moving.CreatedAt.AddDate(0, 0, -5)
	quiet.ShipmentStatus, moving.ShipmentStatus = "in_transit", "out_for_delivery"
	require.Equal(t, "skipped: "+installation.SkipTooOld.Words(), tell(t, shop, quiet))
	require.Equal(t, "created: shopify-2-out_for_delivery", tell(t, shop, moving))
	require.Equal(t, []string{"Your order #2 is out for delivery."}, received(shop, moving))
	require.Equal(t, 1, shop.Count("SELECT count(*) FROM sendonce.notice"))
	require.Empty(t, shop.Status().Untold)
	require.Equal(t, doctor.OK, examined(t, shop).Verdict)

	tell(t, shop, after(quiet, 0, "", ""))
	require.Equal(t, notice.Expired, shop.Await("shopify-1", notice.NotSent).Reason, "its creation came late")
}

func TestOnlyANewerWebhookCorrectsANoticeThatWaits(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	shop.SetPaused(true)
	f, reversed := shipment(1), shipment(2)
	require.Equal(t, "corrected: shopify-1", tell(t, shop, f, after(f, 1, "RIGHT", "")))
	require.Contains(t, shop.Get("shopify-1").Text, "RIGHT")
	require.Equal(t, "repeated: shopify-1", tell(t, shop, after(f, 3, "RIGHT", ""), after(f, 2, "OLDER", ""), after(f, 3, "AS-OLD", ""), f))
	tell(t, shop, after(reversed, 1, "FIRST", ""), reversed)
	shop.SetPaused(false)
	require.Equal(t, []string{"Your order #1 has shipped. Tracking number: RIGHT"}, received(shop, f))
	require.Equal(t, []string{"Your order #2 has shipped. Tracking number: FIRST"}, received(shop, reversed))
}

func TestTrackingSuppliesWhatATemplateLacked(t *testing.T) {
	t.Parallel()
	shop, folder := following(t)
	require.NoError(t, os.WriteFile(folder+"/shipped.liquid", []byte("Track {{ tracking_number }}"), 0o600))
	f := shipment(1)
	tell(t, shop, f)
	shop.Until("its job sleeps", func() bool {
		return shop.Count("SELECT count(*) FROM sendonce.river_job WHERE kind = 'send_notice' AND state = 'scheduled'") == 1
	})
	tell(t, shop, after(f, 1, "1Z", ""))
	require.Equal(t, []string{"Track 1Z"}, received(shop, f))
}

func TestTrackingThatRacesThePostReachesThePhoneOnce(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	var parcels []fulfillment
	var posts sync.WaitGroup
	for n := 1; n <= 12; n++ {
		f := shipment(n)
		parcels = append(parcels, f)
		posts.Go(func() { tell(t, shop, f) })
		posts.Go(func() { tell(t, shop, after(f, 1, "1Z999", "")) })
		posts.Wait()
	}
	for _, f := range parcels {
		texts := strings.Join(received(shop, f), "\n")
		require.Equal(t, 1, strings.Count(texts, "1Z999"), texts)
		require.Equal(t, 1, strings.Count(texts, "has shipped"), texts)
	}
}

func TestEachTemplateThatTheShopHasIsSentOnce(t *testing.T) {
	t.Parallel()
	shop, folder := following(t)
	f := shipment(1)
	for minute, step := range [][2]string{
		{"", ""}, {"1Z", ""}, {"2Z", "in_transit"}, {"2Z", "shipped"}, {"2Z", "../shipped"}, {"2Z", "out_for_delivery"},
		{"2Z", "attempted_delivery"}, {"2Z", "out_for_delivery"}, {"2Z", "delivered"},
	} {
		tell(t, shop, after(f, minute, step[0], step[1]), after(f, minute, step[0], step[1]))
		received(shop, f)
	}
	require.Equal(t, []string{
		"Your order #1 has shipped.", "Your order #1 can now be tracked. Tracking number: 1Z", "Your order #1 is out for delivery.",
		"The carrier tried to deliver your order #1.", "Your order #1 has been delivered.",
	}, received(shop, f))
	require.Equal(t, "shopify-1", shop.Get("shopify-1-delivered").Parcel)

	check := examined(t, shop)
	require.Equal(t, doctor.OK, check.Verdict, check.Detail)
	require.Contains(t, check.Detail, "also sends tracking, out_for_delivery, attempted_delivery, ready_for_pickup, delivered")
	require.NoError(t, os.WriteFile(folder+"/delayed.liquid", []byte("{% if %}"), 0o600))
	require.Equal(t, doctor.Fail, examined(t, shop).Verdict)
}

func TestWithTodaysTemplatesAnUpdateSendsAndReplacesNothing(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	shop.Start()
	shop.SetPaused(true)
	f := shipment(1)
	tell(t, shop, f, after(f, 1, "", "out_for_delivery"))
	shop.SetPaused(false)
	received(shop, f)
	tell(t, shop, after(f, 2, "1Z", ""), after(f, 3, "1Z", "delivered"))
	require.Equal(t, []string{"Your order #1 has shipped."}, received(shop, f))
}

func TestWhatIsNotOnItsWayIsNeverToldThatItHasShipped(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(examples)))
	require.NoError(t, os.WriteFile(folder+"/ready_for_pickup.liquid", []byte("Come and get {{ order }}."), 0o600))
	shop := newShop(t, folder)
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	skipped := "skipped: " + installation.SkipNotInTransit.Words()
	pickup, delivered, atPoint := shipment(1), shipment(2), shipment(3)
	pickup.Pickup, pickup.Email = true, "pickup@example.com"
	require.Equal(t, skipped, tell(t, shop, pickup))
	require.Equal(t, skipped, tell(t, shop, after(delivered, 9, "1Z", "delivered"), delivered))
	tell(t, shop, after(pickup, 1, "", "ready_for_pickup"), after(atPoint, 1, "", "ready_for_pickup"), atPoint)

	require.Empty(t, received(shop, delivered))
	require.Equal(t, []string{"Come and get #3."}, received(shop, atPoint))
	require.Len(t, box.Mails(), 1)
	require.Contains(t, box.To(pickup.Email)[0].Body, "Come and get #1.")
	require.Equal(t, doctor.OK, examined(t, shop).Verdict)
}

func TestTheOrderIsReadFromEitherFormOfTheName(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	post(t, shop, "default", changed(t, "#1042.2", "#1042-F2"), "X-Shopify-Topic", "fulfillments/update")
	require.Contains(t, shop.AwaitSent("shopify-"+id).Text, "order #1042 has")
}

func TestACanceledFulfillmentIsWithdrawnWhicheverWebhookComesFirst(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	shop.SetPaused(true)
	inOrder, reversed, fromFile, kept := shipment(1), shipment(2), shipment(3), shipment(4)
	shop.Offer(notice.Notice{ID: "shopify-3", To: fromFile.Phone, Text: "It is on its way."})
	cancel := func(f fulfillment) fulfillment { return with(after(f, 5, "", ""), "cancelled") }
	require.Equal(t, "created: shopify-1-cancelled", tell(t, shop, inOrder, after(inOrder, 1, "", "out_for_delivery"), cancel(inOrder)))
	tell(t, shop, cancel(inOrder), cancel(reversed), reversed, cancel(fromFile), kept)
	shop.SetPaused(false)
	require.Equal(t, []string{"Your order #4 has shipped."}, received(shop, kept))
	require.Len(t, shop.Messages(), 1)
	for _, id := range []string{"shopify-1", "shopify-1-out_for_delivery", "shopify-2", "shopify-3"} {
		require.Equal(t, notice.Canceled, shop.Get(id).Reason, id)
	}
}

func TestOfTheNoticesThatWaitOnlyTheLatestGoes(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	together, overnight, late := shipment(1), shipment(2), shipment(3)
	tell(t, shop, after(together, 0, "", "out_for_delivery"))
	require.Equal(t, []string{"Your order #1 is out for delivery."}, received(shop, together))

	shop.SetPaused(true)
	tell(t, shop, overnight, after(overnight, 9, "", "delivered"), after(overnight, 5, "", "out_for_delivery"))
	// Here shipped takes the time of the newest status, which the older one must not pass.
	tell(t, shop, with(late, "pending"), after(late, 9, "", "attempted_delivery"), after(late, 5, "", "out_for_delivery"))
	shop.SetPaused(false)
	require.Equal(t, []string{"Your order #2 has been delivered."}, received(shop, overnight))
	require.Equal(t, []string{"The carrier tried to deliver your order #3."}, received(shop, late))
	require.Equal(t, notice.Replaced, shop.Get("shopify-2").Reason)
}

func TestTrackingFromTheSameSecondCorrectsANoticeThatHasNone(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	shop.SetPaused(true)
	f := shipment(1)
	tell(t, shop, f, after(f, 0, "1Z", ""), f)
	shop.SetPaused(false)
	require.Equal(t, []string{"Your order #1 has shipped. Tracking number: 1Z"}, received(shop, f))
}

func TestNoStatusFromBeforeTheArrivalIsSentAfterIt(t *testing.T) {
	t.Parallel()
	shop, _ := following(t)
	f := shipment(1)
	tell(t, shop, f)
	received(shop, f)
	tell(t, shop, after(f, 5, "", "picked_up"), after(f, 4, "", "attempted_delivery"), after(f, 5, "", "out_for_delivery"))
	require.Equal(t, []string{"Your order #1 has shipped."}, received(shop, f))
	tell(t, shop, after(f, 6, "", "out_for_delivery"))
	require.Equal(t, []string{"Your order #1 has shipped.", "Your order #1 is out for delivery."}, received(shop, f))
}
