package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

func TestOverviewSaysWhatWaitsAndWhy(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	admin := asAdmin(t, shop)
	admin.get("/").says(t, http.StatusOK, "No alarms", "Waiting 0", "No notice has come in yet")

	notices := servicetest.Notices(1, 4)
	notices[3].SendAfter = notice.At(time.Now().Add(time.Hour))
	shop.Offer(notices...)
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusOK)
	require.NoError(t, shop.Ledger.SetPaused(t.Context(), true))
	require.NoError(t, shop.Ledger.ReportHold(t.Context(), "replica", "default", "the credentials were refused"))
	shop.Exec(`UPDATE sendonce.notice SET ready_at = now() - interval '1 hour' WHERE id = 'shipped-2'`)
	shop.Exec(`INSERT INTO sendonce.river_job (kind, args, max_attempts, state, metadata) VALUES ('x', '{}', 1, 'pending', '{"problem": "no notice id"}')`)

	overview := admin.get("/")
	overview.says(t, http.StatusOK, "Waiting 3 2 due · 1 for later", "Not sent 1 No message exists", "UTC: 1 not sent",
		"Sending is paused", "The credentials were refused.", "Alarm: "+alarm.SendingStalled, "1 job cannot be read", "no notice id")
	require.NotContains(t, overview.text, "No alarms")
	require.Equal(t, []string{"shipped-4", "shipped-3", "shipped-2", "shipped-1"}, overview.listed())
}

func TestOverviewCountsTheOutboxOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{NoWork: true, ExpectErrors: true})
	shop.Options.Env["SENDONCE_OUTBOX_URL"] = shop.DatabaseURL
	shop.Start()
	shop.Offer(servicetest.Notice(1))
	asAdmin(t, shop).get("/").says(t, http.StatusOK, "The outbox cannot be read", "Waiting at least 1")

	// The ledger refuses this id, so its row stays in the outbox.
	shop.Exec(`ALTER TABLE sendonce.notice ADD CHECK (id <> 'late')`)
	shop.Exec(outbox.Schema + `INSERT INTO sendonce_outbox (created_at, payload)
		VALUES (now() - interval '1 hour', '{"id": "late", "to": "+12025550142", "text": "Hello."}')`)
	asAdmin(t, shop).get("/").says(t, http.StatusOK, "Waiting 2", "1 in the outbox", "Alarm: "+alarm.OutboxStalled)
}

func TestADatabaseErrorIsNeverAnEmptyPage(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, ExpectErrors: true, Unverified: true})
	shop.Offer(servicetest.Notice(1))
	shop.Exec(`ALTER TABLE sendonce.notice RENAME TO gone`)
	admin := asAdmin(t, shop)
	for _, path := range []string{"/", "/notices", "/notices/shipped-1", "/notices/shipped-1/cancel", "/search?q=%2B12025550101"} {
		admin.get(path).says(t, http.StatusServiceUnavailable, "The ledger could not be read")
	}
	admin.post("/notices/shipped-1/cancel", "").says(t, http.StatusServiceUnavailable, "may or may not have been recorded")
}
