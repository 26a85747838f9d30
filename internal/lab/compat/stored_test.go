package compat_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

// stored describes the database dump that has the same name.
type stored struct {
	Notices []storedNotice `json:"notices"`
	// Messages is the gateway's log at the time of the dump.
	Messages []simulator.Message `json:"messages"`
	// Webhooks counts the outcomes that had not been posted yet.
	Webhooks int `json:"webhooks"`
	// Records is nil for a database from before replies and the report.
	Records *records `json:"records,omitempty"`
}

type storedNotice struct {
	Offer notice.Notice `json:"offer"`
	// Read is how the notice read back. It is empty for one that was still in the outbox.
	Read fields `json:"read,omitempty"`
	// Ends is the state and any reason that draining must give it, and Posts and Mails are what that may cost.
	Ends  string `json:"ends"`
	Posts int    `json:"posts"`
	Mails int    `json:"mails,omitempty"`
}

// timeless keeps a dump's notices from expiring or being erased, however old it is.
func timeless(webhookURL string) servicetest.Env {
	return servicetest.Env{
		"SENDONCE_EXPIRE_AFTER": "36500d", "SENDONCE_RETAIN": "36500d", "SENDONCE_TEMPLATES": "testdata/templates",
		"SENDONCE_WEBHOOK_URL": webhookURL, "SENDONCE_WEBHOOK_SECRET": "whsec_c2VjcmV0LWZvci10ZXN0cy1vbmx5",
	}
}

func TestEveryStoredDatabaseOpensWholeAndDrains(t *testing.T) {
	t.Parallel()
	dumps, err := filepath.Glob("testdata/stored/*.sql")
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			t.Parallel()
			var was stored
			description, err := os.ReadFile(strings.TrimSuffix(dump, ".sql") + ".json")
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(description, &was))
			receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			t.Cleanup(receiver.Close)
			shop := servicetest.New(t, servicetest.Options{Database: restore(t, dump), Env: timeless(receiver.URL)})
			shop.Options.Env["SENDONCE_OUTBOX_URL"] = shop.DatabaseURL
			for _, message := range was.Messages {
				shop.Sim.Inject(message)
			}

			// A dump stands for a database that is upgraded in place, so it must not count as moved.
			shop.Exec(`UPDATE sendonce.home SET system_id = DEFAULT, place = DEFAULT, run = DEFAULT, timeline = DEFAULT, addresses = DEFAULT`)
			// An upgrade begins with a catch-up, which would hide why each notice was waiting.
			shop.Exec(`UPDATE sendonce.gap SET ended_at = now()`)
			requireWhole(t, shop, was)
			requireCounted(t, shop, was)
			shop.Exec(`UPDATE sendonce.gap SET ended_at = NULL`)
			requireDrains(t, shop, was)
		})
	}
}

// A later sample may hold less, but what the first release could store must all be there.
func TestTheStoredDatabasesHoldEveryStateAndReasonOfTheFirstRelease(t *testing.T) {
	var was stored
	require.NoError(t, json.Unmarshal(read(t, "internal/lab/compat/testdata/stored/001_reasons.json"), &was))
	var held []string
	for _, n := range was.Notices {
		held = append(held, strings.ReplaceAll(string(n.Read["state"])+"/"+string(n.Read["reason"]), `"`, ""))
	}
	// These are the pairs that the constraint reason_fits_state allows in the first migration.
	for state, reasons := range map[string][]string{
		"pending":     {"", "send_after", "quiet_hours", "twin", "held"},
		"sending":     {""},
		"unconfirmed": {"", "rejected", "opted_out", "blocked", "expired", "canceled"},
		"accepted":    {""},
		"delivered":   {""},
		"undelivered": {"", "opted_out"},
		"not_sent":    {"rejected", "opted_out", "blocked", "expired", "canceled", "absent"},
	} {
		for _, reason := range reasons {
			assert.Contains(t, held, state+"/"+reason)
		}
	}
}

// restore runs the statements on the dump as it was stored, and then migrates it.
func restore(t *testing.T, dump string, statements ...string) (url string) {
	script, err := os.ReadFile(dump)
	require.NoError(t, err)
	url = pgtest.Empty(t)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), string(script)+strings.Join(statements, ";"))
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	require.NoError(t, migrations.Up(t.Context(), url))
	return url
}

func requireWhole(t *testing.T, shop *servicetest.Shop, was stored) {
	require.Equal(t, was.Webhooks, shop.Count(waitingWebhooks))
	for _, n := range was.Notices {
		if n.Read != nil {
			assertKept(t, n.Offer.ID, []fields{n.Read}, []fields{readBack(t, shop, n.Offer.ID)})
		}
	}
	if was.Records != nil {
		was.Records.assertKept(t, readRecords(t, shop, was.Notices))
	}
}

func requireDrains(t *testing.T, shop *servicetest.Shop, was stored) {
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	posts, mails := 0, 0
	for _, n := range was.Notices {
		state, reason, _ := strings.Cut(n.Ends, "/")
		record := shop.Await(n.Offer.ID, notice.State(state))
		assert.Equal(t, notice.Reason(reason), record.Reason, n.Offer.ID)
		posts, mails = posts+n.Posts, mails+n.Mails
		if record.ResendOf == "" {
			again, err := enqueue.Tx(t.Context(), shop.Pool, n.Offer)
			require.NoError(t, err)
			assert.Equal(t, enqueue.Repeated, again.Status, n.Offer.ID)
		}
	}
	shop.Until("every outcome is posted", func() bool { return shop.Count(waitingWebhooks) == 0 })
	shop.AwaitPasses(2)

	require.Equal(t, posts, shop.Sim.PostCount())
	require.Len(t, box.Mails(), mails)
	require.Zero(t, shop.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'outcome_webhook' AND state <> 'completed'`))
	require.Zero(t, shop.Status().UnreadableJobs)
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce_outbox`))
	require.Equal(t, 1, shop.Count(`SELECT count(*) FROM sendonce_outbox WHERE payload = 'not JSON' AND problem IS NOT NULL`))
}

const waitingWebhooks = `SELECT count(*) FROM sendonce.river_job WHERE kind = 'outcome_webhook' AND finalized_at IS NULL`

// readBack is the notice's JSON, less the history's first line, which is not stored.
func readBack(t *testing.T, shop *servicetest.Shop, id string) fields {
	record := shop.Get(id)
	record.History = record.History[1:]
	return asFields(t, record)[0]
}
