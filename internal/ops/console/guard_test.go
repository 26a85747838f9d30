package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

var guarded = []string{"/", "/notices", "/notices/shipped-1", "/search?q=shipped", "/runbook", "/notices/shipped-1/standing", "/static/base.css", "/riverui/", "/riverui/api/jobs"}

func TestOnlyAUserWithItsOwnPasswordGetsIn(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	shop.Offer(servicetest.Notice(1))
	for i, path := range guarded {
		// Each path is tried from an address of its own, so that none is throttled.
		from := http.Header{"X-Forwarded-For": {fmt.Sprintf("192.0.2.%d", i)}}
		for _, wrong := range [][2]string{
			{"", ""}, {"admin", ""}, {"guest", ""}, {"admin", servicetest.SupportPassword},
			{"support", servicetest.AdminPassword}, {"admin", servicetest.APIToken},
		} {
			refused := visitor{t: t, url: shop.URL, name: wrong[0], password: wrong[1], header: from}.get(path)
			require.Equal(t, http.StatusUnauthorized, refused.status, "%s as %q", path, wrong)
			require.Contains(t, refused.header.Get("WWW-Authenticate"), "Basic")
		}
		for _, v := range []visitor{asAdmin(t, shop), asSupport(t, shop)} {
			p := v.get(path)
			require.Equal(t, http.StatusOK, p.status, path)
			require.Equal(t, "no-store", p.header.Get("Cache-Control"), path)
			require.Contains(t, p.header.Get("Content-Security-Policy"), "frame-ancestors 'none'", path)
		}
	}
	require.Contains(t, asAdmin(t, shop).get("/").header.Get("Content-Security-Policy"), "default-src 'none'")
	require.Equal(t, http.StatusOK, asAdmin(t, shop).get("/riverui").status)
	asAdmin(t, shop).get("/nowhere").says(t, http.StatusNotFound, "No such page")
	visitor{t: t, url: shop.URL}.get("/healthz").says(t, http.StatusOK, "ok")
}

func TestAnUnsetPasswordTurnsItsUserOff(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_ADMIN_PASSWORD": ""}})
	blank := visitor{t: t, url: shop.URL, name: "admin"}
	blank.get("/").says(t, http.StatusUnauthorized)
	asSupport(t, shop).get("/").says(t, http.StatusOK)

	shop.Stop()
	shop.Options.Env["SENDONCE_SUPPORT_PASSWORD"] = ""
	shop.Start()
	for _, path := range guarded {
		blank.get(path).says(t, http.StatusNotFound, "SENDONCE_ADMIN_PASSWORD")
	}
}

func TestNeitherSupportNorAnotherSiteChangesAnything(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_PUBLIC_URL": "https://texts.example.com/shop"}})
	shop.Offer(servicetest.Notice(1))
	jobs := fmt.Sprintf(`{"ids":["%d"]}`, shop.Get("shipped-1").JobID)

	support, crossSite, oldBrowser, proxied := asSupport(t, shop), asAdmin(t, shop), asAdmin(t, shop), asAdmin(t, shop)
	crossSite.header = http.Header{"Sec-Fetch-Site": {"cross-site"}}
	oldBrowser.header = http.Header{"Origin": {"https://other.example.com"}}
	proxied.header = http.Header{"Origin": {"https://texts.example.com"}}
	for _, v := range []visitor{support, crossSite, oldBrowser} {
		for _, action := range []string{"cancel", "resend", "resolve"} {
			v.post("/notices/shipped-1/"+action, "").says(t, http.StatusForbidden)
		}
		for _, path := range []string{"/pause", "/resume", "/bulk/cancel", "/bulk/resend"} {
			v.post(path, "count=1&steps=shipped-1+pending").says(t, http.StatusForbidden)
		}
		for _, action := range []string{"cancel", "delete", "retry"} {
			v.post("/riverui/api/jobs/"+action, jobs).says(t, http.StatusForbidden)
		}
		v.do(http.MethodPut, "/riverui/api/queues/send/pause", "").says(t, http.StatusForbidden)
		v.do(http.MethodPatch, "/riverui/api/queues/send", "{}").says(t, http.StatusForbidden)
	}
	require.NotContains(t, support.get("/notices/shipped-1").html, "/cancel")
	support.get("/notices/shipped-1/cancel").says(t, http.StatusForbidden, "read-only")
	require.Equal(t, notice.Pending, shop.Get("shipped-1").State)
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce.river_job WHERE state = 'available'`))

	proxied.post("/riverui/api/jobs/cancel", jobs).says(t, http.StatusOK)
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce.river_job WHERE state = 'cancelled'`))
}
