package console_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/oidctest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ops/doctor"
	"github.com/sendonce/sendonce/notice"
)

var ana = oidctest.Claims{"sub": "1", "email": "Ana@acme.example", "email_verified": true, "groups": []string{"desk", "on-call"}}

// withSignOn returns a shop that has not started.
func withSignOn(t *testing.T, options servicetest.Options) (*servicetest.Shop, *oidctest.Provider) {
	shop := servicetest.New(t, options)
	provider := oidctest.Start(t, shop.URL+"/sign-on/callback")
	path := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(path, []byte("sign_on: {admin: [on-call, kim@acme.example], support: [desk]}"), 0o600))
	maps.Copy(shop.Options.Env, servicetest.Env{
		"SENDONCE_CONFIG": path, "SENDONCE_OIDC_ISSUER": provider.URL, "SENDONCE_OIDC_CLIENT_ID": oidctest.ClientID, "SENDONCE_OIDC_CLIENT_SECRET": oidctest.ClientSecret,
	})
	return shop, provider
}

func newcomer(t *testing.T, shop *servicetest.Shop) visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return visitor{t: t, url: shop.URL, jar: jar}
}

// signOn goes to the provider and back.
func (v visitor) signOn(t *testing.T, next string) page {
	return v.get(strings.TrimPrefix(v.get("/sign-on?next="+url.QueryEscape(next)).link(t, "Continue"), v.url))
}

func TestSingleSignOnInABrowser(t *testing.T) {
	t.Parallel()
	chromium := findChromium(t)
	shop, provider := withSignOn(t, servicetest.Options{NoWork: true})
	shop.Start()
	shop.Offer(servicetest.Notice(1))
	replica := shop.AddReplica()
	b := openBrowser(t, chromium, shop.URL)
	_, err := chromedp.Call(b.ctx, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{}})
	require.NoError(t, err)
	// toProvider returns the code that the provider offers.
	toProvider := func(b browser, path string) string {
		b.visit(path)
		b.leave(`document.querySelector("#sign-on").click()`, "Provider")
		return evaluate[string](b, `new URL(document.links[0].href).searchParams.get("code")`)
	}
	returnWith := func(b browser, code, title string) {
		b.leave(fmt.Sprintf(`const back = new URL(document.links[0].href); back.searchParams.set("code", %q); location = back`, code), title)
	}
	var used string

	b.step("an admin signs on, and acts under her own name", func(t *testing.T, b browser) {
		provider.Behave(oidctest.Behaviour{Person: ana})
		used = toProvider(b, "/notices/shipped-1/cancel")
		returnWith(b, used, "Cancel")
		require.Contains(t, b.text(), "Signed in as ana@acme.example.")
		require.Empty(t, evaluate[string](b, `document.cookie`))
		b.shoot("signed-on")
		b.leave(`document.querySelector("main form[method=post] button").click()`, "shipped-1")
		require.Equal(t, "ana@acme.example (console)", shop.Get("shipped-1").History[1].By)
	})
	b.step("the session serves River UI and another replica", func(t *testing.T, b browser) {
		b.visit("/riverui/queues")
		require.Equal(t, "200", evaluate[string](b, `{ const x = new XMLHttpRequest(); x.open("GET", "/riverui/api/jobs", false); x.send(); String(x.status) }`))
		b.do(chromedp.Navigate(replica))
		require.Contains(t, b.text(), "Signed in as ana@acme.example.")
	})
	b.step("she signs out", func(t *testing.T, b browser) {
		b.visit("/")
		b.leave(`document.querySelector("footer button").click()`, "You have signed out")
		b.visit("/riverui/")
		require.Contains(t, b.text(), "You are not signed in")
		b.shoot("sign-in")
	})
	b.step("a wrong, a reused and an expired code let nobody in", func(t *testing.T, b browser) {
		for _, code := range []string{"wrong", used} {
			toProvider(b, "/")
			returnWith(b, code, "That sign-in was refused")
		}
		provider.Behave(oidctest.Behaviour{Person: ana, Late: time.Hour})
		returnWith(b, toProvider(b, "/"), "That sign-in was refused")
		b.visit("/")
		require.Contains(t, b.text(), "You are not signed in")
		failures := shop.Logs.FilterMessage("a sign-on failed").All()
		require.Len(t, failures, 3)
		for _, line := range failures {
			require.Contains(t, line.ContextMap()["error"], "invalid_grant")
			require.NotContains(t, line.ContextMap()["error"], used)
		}
	})
	b.step("a password that was asked for once serves every page", func(t *testing.T, b browser) {
		b.do(chromedp.Navigate(strings.Replace(shop.URL, "//", "//support:"+servicetest.SupportPassword+"@", 1) + "/sign-in"))
		b.visit("/notices/shipped-1")
		require.Contains(t, b.text(), "Signed in as support, read-only.")
		b.checkOnPhone(map[string]string{"signed-out": "/signed-out"})
	})
}

func TestARoleNeedsAGroupOrAVerifiedAddressInAGoodToken(t *testing.T) {
	t.Parallel()
	shop, provider := withSignOn(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_ADMIN_PASSWORD": "", "SENDONCE_SUPPORT_PASSWORD": ""}})
	shop.Start()
	shop.Offer(servicetest.Notice(1))
	type claims = oidctest.Claims
	with := func(more claims) claims {
		all := claims{"sub": "7"}
		maps.Copy(all, more)
		return all
	}
	const noRole, refused = "You have no role here", "That sign-in was refused"
	for _, one := range []struct {
		token, info claims
		wrongKey    bool
		sees        string
	}{
		{token: claims{"email": "KIM@acme.example", "email_verified": "true"}, sees: "Signed in as kim@acme.example."},
		{info: claims{"email": "kim@acme.example", "email_verified": true}, sees: "Signed in as kim@acme.example."},
		{token: claims{"groups": "desk", "preferred_username": "admin"}, sees: "Signed in as admin [7], read-only."},
		{info: claims{"groups": []string{"on-call"}}, sees: "Signed in as user [7]."},
		{token: claims{"email": "kim@acme.example", "email_verified": false}, sees: noRole},
		{token: claims{"email": "kim@acme.example"}, info: claims{"email_verified": true}, sees: noRole},
		{token: claims{"email": "\u212aim@acme.example", "email_verified": true}, sees: noRole},
		{token: claims{"groups": []string{"kim@acme.example", "admin", "On-Call"}}, sees: noRole},
		{info: claims{"sub": "8", "groups": "on-call"}, sees: refused},
		{token: claims{"groups": "on-call", "nonce": "other"}, sees: refused},
		{token: claims{"groups": "on-call", "aud": "other"}, sees: refused},
		{token: claims{"groups": "on-call", "azp": "other"}, sees: refused},
		{token: claims{"groups": "on-call", "iss": "other"}, sees: refused},
		{token: claims{"groups": "on-call", "exp": 1}, sees: refused},
		{token: claims{"groups": "on-call"}, wrongKey: true, sees: refused},
	} {
		provider.Behave(oidctest.Behaviour{Person: with(one.token), UserInfo: one.info, WrongKey: one.wrongKey})
		v := newcomer(t, shop)
		require.Contains(t, v.signOn(t, "/").text, one.sees, "%+v", one)
		if strings.Contains(one.sees, "read-only") {
			v.post("/notices/shipped-1/cancel", "").says(t, http.StatusForbidden, "read-only")
		}
		for _, path := range guarded {
			if strings.HasPrefix(one.sees, "Signed in") || path == "/static/base.css" {
				v.get(path).says(t, http.StatusOK)
			} else {
				v.get(path).says(t, http.StatusUnauthorized, "You are not signed in")
			}
		}
	}
}

func TestASignOnBelongsToItsBrowserAndItsSite(t *testing.T) {
	t.Parallel()
	shop, provider := withSignOn(t, servicetest.Options{NoWork: true})
	shop.Start()
	provider.Behave(oidctest.Behaviour{Person: ana})
	v, other := newcomer(t, shop), newcomer(t, shop)
	back := strings.TrimPrefix(v.get("/sign-on").link(t, "Continue"), shop.URL)
	other.get(back).says(t, http.StatusBadRequest, "out of date")
	other.get("/sign-on")
	other.get(back).says(t, http.StatusBadRequest, "out of date")
	v.get(back).says(t, http.StatusOK, "Signed in as ana")
	v.get(back).says(t, http.StatusBadRequest, "out of date")

	require.Equal(t, "/notices?state=pending", v.signOn(t, "/notices?state=pending").address)
	for _, elsewhere := range []string{provider.URL + "/keys", strings.TrimPrefix(provider.URL, "http:") + "/keys", `/\127.0.0.1/keys`} {
		require.Equal(t, "/", v.signOn(t, elsewhere).path)
		require.Equal(t, "/", asAdmin(t, shop).get("/sign-in?next="+url.QueryEscape(elsewhere)).path)
	}
	v.header = http.Header{"Sec-Fetch-Site": {"cross-site"}}
	v.post("/pause", "").says(t, http.StatusForbidden)
	v.post("/sign-out", "").says(t, http.StatusForbidden)
	v.get("/").says(t, http.StatusOK, "Signed in as ana")
}

func TestAProviderThatIsDownStopsOnlySigningOn(t *testing.T) {
	t.Parallel()
	shop, provider := withSignOn(t, servicetest.Options{})
	provider.Behave(oidctest.Behaviour{Down: true})
	shop.Start()
	verdict := func() doctor.Verdict {
		checks := doctor.Run(t.Context(), shop.Environ())
		return checks[slices.IndexFunc(checks, func(c doctor.Check) bool { return c.Name == "sign-on" })].Verdict
	}
	shop.Offer(servicetest.Notice(1))
	shop.Await("shipped-1", notice.Delivered)
	v := newcomer(t, shop)
	require.Contains(t, v.get("/").header.Get("WWW-Authenticate"), "Basic", "a script is still asked for its password")
	v.get("/sign-on").says(t, http.StatusServiceUnavailable, "not answering", "Use a password")
	asAdmin(t, shop).get("/").says(t, http.StatusOK, "Signed in as admin.")
	require.Equal(t, doctor.Warn, verdict())

	provider.Behave(oidctest.Behaviour{Person: ana})
	v.signOn(t, "/").says(t, http.StatusOK, "Signed in as ana")
	require.Equal(t, doctor.OK, verdict())
	provider.Behave(oidctest.Behaviour{Down: true})
	v.get("/").says(t, http.StatusOK, "Signed in as ana")
}

func TestTheLogSaysWhoLookedACustomerUpAndNotWhom(t *testing.T) {
	t.Parallel()
	shop, provider := withSignOn(t, servicetest.Options{NoWork: true})
	shop.Start()
	offered := servicetest.Notice(1)
	shop.Offer(offered)
	provider.Behave(oidctest.Behaviour{Person: ana})
	signedOn, number := newcomer(t, shop), url.QueryEscape(offered.To)
	signedOn.signOn(t, "/")
	for name, v := range map[string]visitor{"ana@acme.example": signedOn, "support": asSupport(t, shop)} {
		for path, isLookup := range map[string]bool{
			"/search?q=" + number: true, "/number?to=" + number: true, "/notices?to=" + number: true, "/replies?from=" + number: true,
			"/notices/shipped-1": true, "/": false, "/notices/shipped-1/standing": false, "/notices/" + number: false,
		} {
			before := shop.Logs.FilterMessage("someone looked a customer up").Len()
			v.get(path)
			lines := shop.Logs.FilterMessage("someone looked a customer up").All()[before:]
			require.Equal(t, isLookup, len(lines) > 0, path)
			for _, line := range lines {
				require.Equal(t, name, line.ContextMap()["user"])
				require.NotContains(t, fmt.Sprint(line.ContextMap()), offered.To[2:])
			}
		}
	}
}
