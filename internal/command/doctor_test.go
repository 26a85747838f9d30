package command

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ops/doctor"
)

type verdicts map[string]doctor.Verdict

// diagnoses requires those verdicts, among others.
func (s shell) diagnoses(want verdicts) {
	s.t.Helper()
	printed, got := s.run("doctor", "--json").stdout, verdicts{}
	for _, check := range decoded[map[string][]doctor.Check](s.t, printed)["checks"] {
		got[check.Name] = check.Verdict
		require.Equal(s.t, check.Verdict == doctor.Fail || check.Verdict == doctor.Warn, check.Mend != "", check)
	}
	maps.DeleteFunc(got, func(name string, _ doctor.Verdict) bool { return want[name] == "" })
	require.Equal(s.t, want, got, printed)
}

func TestDoctorPassesAHealthyShopAndSendsNothing(t *testing.T) {
	t.Parallel()
	onBothGateways(t, func(t *testing.T, env servicetest.Env) {
		shop := servicetest.Start(t, servicetest.Options{Env: env})
		sh := shellAt(t, shop)
		sh.diagnoses(verdicts{"lookups": doctor.Skipped, "paging": doctor.Warn})
		shop.Offer(servicetest.Notices(0, 8)...)
		for _, n := range servicetest.Notices(0, 8) {
			shop.AwaitSent(n.ID)
		}
		callbacks := map[string]doctor.Verdict{"twilio": doctor.OK, "bird": doctor.Skipped}[env["SENDONCE_GATEWAY"]]
		sh.diagnoses(verdicts{
			"settings": doctor.OK, "database": doctor.OK, "schema": doctor.OK, "credentials": doctor.OK,
			"clocks": doctor.OK, "callbacks": callbacks, "lookups": doctor.OK, "alarms": doctor.OK,
		})
		// The tests' Postgres runs without fsync.
		require.Regexp(t, `fail +durability +fsync is off.*set fsync = on`, sh.fails("1 check failed: durability", "doctor").stdout)
		sh.setting("TWILIO_AUTH_TOKEN=wrong", "BIRD_API_KEY=bk_us1_wrong").diagnoses(verdicts{"credentials": doctor.Fail, "lookups": doctor.Skipped, "alarms": doctor.OK})
		require.Equal(t, 8, shop.Sim.PostCount())
	})
}

func TestDoctorCarriesOnPastEachFailure(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := shellAt(t, shop)
	shop.Offer(servicetest.Notice(0))
	shop.AwaitSent("shipped-0")

	shell{t: t}.diagnoses(verdicts{"settings": doctor.Fail, "database": doctor.Skipped, "credentials": doctor.Skipped})
	sh.setting("SENDONCE_SETTLE=soon").diagnoses(verdicts{"settings": doctor.Fail, "schema": doctor.OK, "credentials": doctor.Skipped})
	sh.setting("DATABASE_URL=").diagnoses(verdicts{"settings": doctor.Fail, "credentials": doctor.OK})
	sh.setting("DATABASE_URL=" + shop.DatabaseURL + "&dbname=missing").diagnoses(verdicts{"database": doctor.Fail, "callbacks": doctor.OK})
	sh.setting("DATABASE_URL="+pgtest.Empty(t), "SENDONCE_COLOUR=red").diagnoses(verdicts{"settings": doctor.Warn, "schema": doctor.Fail, "lookups": doctor.OK})
	withOutbox := sh.setting("SENDONCE_OUTBOX_URL=" + shop.DatabaseURL)
	withOutbox.diagnoses(verdicts{"outbox": doctor.Fail})
	shop.Exec(sh.ok("outbox", "schema"))
	withOutbox.diagnoses(verdicts{"outbox": doctor.OK, "alarms": doctor.OK})
	shop.Exec(`INSERT INTO sendonce_outbox (payload, problem) VALUES ('{oops', 'it is not JSON')`)
	withOutbox.diagnoses(verdicts{"outbox": doctor.Warn, "alarms": doctor.Warn})
	shop.Exec(`DELETE FROM sendonce_outbox`)
	shop.Exec(`INSERT INTO sendonce_outbox (created_at, payload) VALUES (now() - interval '11 minutes', '{"id": "a", "to": "+12025550142", "text": "Hi"}')`)
	withOutbox.diagnoses(verdicts{"outbox": doctor.Warn, "alarms": doctor.Warn})

	for _, proxy := range []http.Handler{
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Forbidden", http.StatusForbidden) }),
		http.RedirectHandler(shop.URL+"/twilio/status", http.StatusTemporaryRedirect),
	} {
		server := httptest.NewServer(proxy)
		sh.setting("SENDONCE_PUBLIC_URL=" + server.URL).diagnoses(verdicts{"callbacks": doctor.Fail})
		server.Close()
	}
	late := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", time.Now().Add(-10*time.Minute).UTC().Format(http.TimeFormat))
		shop.Sim.ServeHTTP(w, r)
	}))
	defer late.Close()
	shop.Sim.SetRedacted(true)
	sh.setting("TWILIO_BASE_URL=" + late.URL).diagnoses(verdicts{"clocks": doctor.Fail, "lookups": doctor.Fail})
}

func TestDoctorExitsZeroWithOnlyWarnings(t *testing.T) {
	t.Parallel()
	durable, err := privatepg.Start(t.Context(), privatepg.Options{Durable: true})
	require.NoError(t, err)
	defer func() { require.NoError(t, durable.Stop()) }()
	sh := shellAt(t, servicetest.New(t, servicetest.Options{})).setting("DATABASE_URL="+durable.URL(), "SENDONCE_PUBLIC_URL=")
	sh.ok("migrate")
	require.Regexp(t, `(?s)ok +durability.*warn +callbacks`, sh.ok("doctor"))
}

func TestDoctorSaysWhenTheServiceRunsWithoutTheWebhooksOfItsOwnSettings(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := shellAt(t, shop).setting("SENDONCE_WEBHOOK_URL=http://127.0.0.1:1", "SENDONCE_WEBHOOK_SECRET=whsec_"+strings.Repeat("a2V5", 8))
	sh.diagnoses(verdicts{"webhooks": doctor.Warn})
}
