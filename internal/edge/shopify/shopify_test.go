package shopify_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ops/doctor"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	secret   = "key-from-the-admin-page"
	examples = "../../../examples/templates"
	// The id is 2^53 + 1, which a float cannot hold.
	id     = "9007199254740993"
	phone  = "+12025550142"
	parcel = `{"id": ` + id + `, "name": "#1042.2", "status": "success", "created_at": "2126-03-01T14:30:00-05:00", "email": "zoe@example.com",
		"destination": {"first_name": "Zoë", "phone": "(202) 555-0142", "country_code": "US"},
		"line_items": [{"requires_shipping": false, "gift_card": true}, {"requires_shipping": true, "gift_card": false}],
		"tracking_company": "USPS", "tracking_number": "9400111899223197428490", "tracking_url": "https://example.com/t?a=1&b=2"}`
)

// changed returns the parcel with each old text replaced by the new one after it.
func changed(t *testing.T, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(t, parcel, pair[0])
	}
	return strings.NewReplacer(pairs...).Replace(parcel)
}

func sign(body, key string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// post returns the status and the answer, as in "200 created: shopify-1". Headers come as names and values, and may replace Shopify's.
func post(t *testing.T, shop *servicetest.Shop, brand, body string, headers ...string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, shop.URL+"/shopify/"+brand, strings.NewReader(body))
	if !assert.NoError(t, err) {
		return ""
	}
	for pair := range slices.Chunk(append([]string{"X-Shopify-Topic", "fulfillments/create", "X-Shopify-Hmac-Sha256", sign(body, secret)}, headers...), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(t, err) {
		return ""
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	assert.NoError(t, err)
	return response.Status[:4] + strings.TrimSpace(string(answer))
}

func newShop(t *testing.T, templates string) *servicetest.Shop {
	return servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SHOPIFY_WEBHOOK_SECRET": secret, "SENDONCE_TEMPLATES": templates}})
}

func examined(t *testing.T, shop *servicetest.Shop) doctor.Check {
	checks := doctor.Run(t.Context(), shop.Environ())
	return checks[slices.IndexFunc(checks, func(c doctor.Check) bool { return c.Name == "shopify" })]
}

func TestAParcelIsTextedOnceHoweverOftenShopifyPostsIt(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	shop.Start()
	require.Contains(t, examined(t, shop).Detail, "no signed webhook has arrived yet")
	answers := make([]string, 4)
	var posts sync.WaitGroup
	for i := range answers {
		posts.Go(func() { answers[i] = post(t, shop, "default", parcel) })
	}
	posts.Wait()
	const repeated = "200 repeated: shopify-" + id
	require.ElementsMatch(t, []string{"200 created: shopify-" + id, repeated, repeated, repeated}, answers)
	require.Equal(t, repeated, post(t, shop, "Default/", changed(t, "USPS", "DHL", "0142", "0143")))

	sent := shop.AwaitSent("shopify-" + id)
	require.Equal(t, []string{"#1042", "2126-03-01T14:30:00-05:00", ""}, []string{sent.Order, sent.OccurredAt, sent.Email})
	require.JSONEq(t, `{"order": "#1042", "first_name": "Zoë", "carrier": "USPS",
		"tracking_number": "9400111899223197428490", "tracking_url": "https://example.com/t?a=1&b=2"}`, string(sent.Data))
	require.Equal(t, []string{"Hi Zoë, your order #1042 has shipped with USPS. Track it: https://example.com/t?a=1&b=2"}, shop.SentTo(phone))

	post(t, shop, "default", `{"id": 2, "name": "#7.1", "status": "success", "tracking_number": null, "tracking_numbers": [],
		"destination": {"phone": "07400 123456", "country_code": "GB"}, "line_items": [{"requires_shipping": true}]}`)
	shop.AwaitSent("shopify-2")
	require.Equal(t, []string{"Your order #7 has shipped."}, shop.SentTo("+447400123456"))

	post(t, shop, "default", changed(t, id, "20", "USPS", "Other", "0142", "0144"))
	require.Equal(t, "Hi Zoë, your order #1042 has shipped. Track it: https://example.com/t?a=1&b=2", shop.AwaitSent("shopify-20").Text)

	post(t, shop, "default", changed(t, id, "3", "2126-03-01", time.Now().AddDate(0, 0, -5).Format(time.DateOnly)))
	require.Equal(t, notice.Expired, shop.Await("shopify-3", notice.NotSent).Reason)
	require.Len(t, shop.Messages(), 3)
	require.Equal(t, doctor.OK, examined(t, shop).Verdict)
}

func TestOnlyTheBrandsOwnSignatureGetsIn(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	shop.SetFile("brands: {acme: {routes: default, shopify_secret: another}, plain: {routes: default}}")
	shop.Start()
	for _, signature := range []string{"", "junk", sign(parcel, ""), sign(parcel+" ", "another"), sign(parcel, secret)} {
		require.Regexp(t, "^401", post(t, shop, "acme", parcel, "X-Shopify-Hmac-Sha256", signature))
	}
	for _, brand := range []string{"plain", "nobody"} {
		require.Regexp(t, "^404", post(t, shop, brand, parcel, "X-Shopify-Hmac-Sha256", sign(parcel, "")))
	}
	require.Zero(t, shop.Count("SELECT count(*) FROM sendonce.notice"))
	shop.Stop() // This stores the count of refusals.
	shop.Start()
	check := examined(t, shop)
	require.Equal(t, doctor.Warn, check.Verdict)
	require.Regexp(t, "acme: webhooks are refused, 4 since .*: the signature is wrong", check.Detail)

	require.Regexp(t, "^200 created", post(t, shop, "acme", parcel, "X-Shopify-Hmac-Sha256", sign(parcel, "another")))
	require.Equal(t, "acme", shop.AwaitSent("shopify-"+id).Brand)
}

func TestWhatIsSkippedIsAnswered200AndCountedByCause(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	shop.Start()
	want := map[installation.SkipCause]int64{}
	skips := func(cause installation.SkipCause, body string, headers ...string) {
		t.Helper()
		require.Contains(t, post(t, shop, "default", body, headers...), "200 skipped: "+cause.Words())
		want[cause]++
	}
	skips(installation.SkipTest, parcel, "X-Shopify-Test", "true")
	skips(installation.SkipTest, changed(t, id, "123456", "(202) 555-0142", "555-555-SHIP", "success", "pending"))
	skips(installation.SkipTopic, parcel, "X-Shopify-Topic", "orders/fulfilled")
	skips(installation.SkipStatus, changed(t, "success", "failure"))
	skips(installation.SkipNothingToShip, changed(t, `"requires_shipping": true`, `"requires_shipping": false`))
	skips(installation.SkipNoContact, changed(t, "(202) 555-0142", "202-555-SHIP"))
	skips(installation.SkipNoContact, changed(t, `"destination": {`, `"destination": null, "other": {`))
	for _, body := range []string{"", "null", "<xml/>", changed(t, id, "9.007e15"), changed(t, "USPS", strings.Repeat("x", 20_000))} {
		skips(installation.SkipUnreadable, body)
	}

	counted, err := installation.Of(shop.Ledger).ShopifySkips(t.Context())
	require.NoError(t, err)
	got := map[installation.SkipCause]int64{}
	for _, skip := range counted {
		got[skip.Cause] = skip.Count
	}
	require.Equal(t, want, got)
	require.Zero(t, shop.Count("SELECT count(*) FROM sendonce.notice"))
	check := examined(t, shop)
	require.Equal(t, doctor.Warn, check.Verdict)
	require.Contains(t, check.Detail, "2 for no usable contact (last: order #1042)")
}

func TestAFailedCommitAsksShopifyToRepeat(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	shop.Start()
	shop.Exec("ALTER TABLE sendonce.notice ADD CONSTRAINT broken CHECK (false) NOT VALID")
	require.Regexp(t, "^503", post(t, shop, "default", parcel))
	shop.Exec("ALTER TABLE sendonce.notice DROP CONSTRAINT broken")
	require.Regexp(t, "^200 created", post(t, shop, "default", parcel))
	shop.AwaitSent("shopify-" + id)
	require.Len(t, shop.Sim.Texts(phone), 1)
}

func TestAParcelWaitsForItsTemplate(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	shop := newShop(t, folder)
	shop.Start()
	require.Regexp(t, "^200 created", post(t, shop, "default", parcel))
	shop.Until("it waits", func() bool { return shop.Get("shopify-"+id).Reason == notice.WaitUnconfigured })
	require.Equal(t, doctor.Fail, examined(t, shop).Verdict)

	require.NoError(t, os.WriteFile(folder+"/shipped.liquid", []byte("{{ order }} is with {{ carrier }}."), 0o600))
	shop.AwaitSent("shopify-" + id)
	require.Equal(t, []string{"#1042 is with USPS."}, shop.SentTo(phone))
	require.Contains(t, examined(t, shop).Detail, "a parcel with no name or no tracking would wait")
}

func TestTheEmailIsTheFallbackWhereEmailIsSetUp(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	post(t, shop, "default", parcel)
	require.Equal(t, "zoe@example.com", shop.AwaitSent("shopify-"+id).Email)
	post(t, shop, "default", changed(t, id, "2", "0142", "0143", "zoe@example.com", "not an address"))
	require.Empty(t, shop.AwaitSent("shopify-2").Email)
	require.Contains(t, post(t, shop, "default", changed(t, id, "3", "(202) 555-0142", "", "zoe@example.com", "")), "no usable contact")

	post(t, shop, "default", changed(t, id, "4", "(202) 555-0142", "ask at the door"))
	require.Equal(t, notice.Email, shop.Await("shopify-4", notice.Accepted).Channel)
	require.Len(t, box.Mails(), 1)
	require.Contains(t, box.To("zoe@example.com")[0].Body, "#1042")
	require.Contains(t, shop.Get("shopify-2").History[1].Note, "email address was left out")
	require.Contains(t, shop.Get("shopify-4").History[1].Note, "phone number was left out")

	// Shopify cannot be asked for the country, so a refusal would only leave the customer untold.
	post(t, shop, "default", changed(t, id, "5", `"US"`, "null", "zoe@", "ann@"))
	require.Contains(t, shop.Await("shopify-5", notice.Accepted).History[1].Note, "its country is not clear")
	post(t, shop, "default", changed(t, id, "6", "(202)", "(049)", "zoe@", "bo@"))
	require.Contains(t, shop.Await("shopify-6", notice.Accepted).History[1].Note, "no such number can exist")
	require.Len(t, box.Mails(), 3)
}

func TestAnIDThatAnotherBrandHoldsCountsAsACustomerUntold(t *testing.T) {
	t.Parallel()
	shop := newShop(t, examples)
	shop.SetFile("brands: {default: {routes: default}, acme: {routes: default, shopify_secret: " + secret + "}}")
	shop.Start()
	require.Regexp(t, "^200 created", post(t, shop, "default", parcel))
	require.Equal(t, "200 skipped: an id that another brand holds", post(t, shop, "acme", changed(t, "0142", "0143", "#1042", "#7")))

	skips := shop.Status().ShopifySkips
	require.Len(t, skips, 1)
	require.Equal(t, installation.ShopifySkip{Brand: "acme", Cause: installation.SkipOtherBrand, Count: 1, LastAt: skips[0].LastAt, LastOrder: "#7"}, skips[0])
	check := examined(t, shop)
	require.Equal(t, doctor.Warn, check.Verdict)
	require.Contains(t, check.Detail, "1 for an id that another brand holds (last: order #7)")
	shop.AwaitSent("shopify-" + id)
	require.Len(t, shop.Messages(), 1)
}
