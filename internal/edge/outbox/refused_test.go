package outbox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

func TestRefusedRowsStayIntactAndTheRestFlow(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	const first = `{"id": "a", "to": "+12025550142", "text": "Hi"}`
	refused := []struct{ payload, problem string }{
		{`{"id": "a", "to": "+12025550142", "text": "Bye"}`, "id: already names a notice"},
		{`{"id": "b", "to": "+12025550142", "text": "Hi",  "v": 2}`, "v: is not a field"},
		{`{"id": "c", "to": "202 555 0142", "text": "Hi"}`, "to: is a national number"},
		{`{"id": "d", "to": "+12025550142", "text": "\u0000"}`, "text: must not hold a NUL"},
		{" <notice>é</notice>\r\n", "valid JSON"},
		{"\ufeff" + first + strings.Repeat(" ", 8<<20) + "x", "32 KiB"},
		{"", "valid JSON"},
	}
	o.insert(first, `{"id": "a", "to": "(202) 555-0142", "country": "US", "text": "Hi"}`)
	var want []string
	for _, row := range refused {
		want = append(want, row.payload)
	}
	o.insert(want...)
	o.exec(`UPDATE sendonce_outbox SET payload = NULL WHERE payload = ''`)
	o.ship(servicetest.Notice(1))
	o.sweep()

	require.True(t, slices.Equal(want, o.payloads()), "the refused rows, and only they, stay byte for byte")
	o.requireCounts(0, int64(len(refused)))
	stuck, err := o.Stuck(t.Context(), 100)
	require.NoError(t, err)
	for i, row := range refused {
		require.Contains(t, stuck[i].Problem, row.problem)
		require.Less(t, len(stuck[i].Payload), 2*notice.MaxJSONBytes)
	}
	o.shop.Start()
	o.requireOneTextEach(servicetest.Notice(1), notice.Notice{ID: "a", To: "+12025550142"})
}

func TestRowsThatCannotBeMarkedAreUntouchedAndBlockNothing(t *testing.T) {
	o := setUp(t, servicetest.Options{ExpectErrors: true})
	o.exec(fail + `CREATE CONSTRAINT TRIGGER fail AFTER UPDATE ON sendonce_outbox INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.fail()`)
	unreadable := slices.Repeat([]string{"not JSON"}, 2*outbox.BatchSize+1)
	o.ship(servicetest.Notice(1))
	o.insert(unreadable...)
	o.ship(servicetest.Notice(2))
	o.sweep()
	require.Equal(t, unreadable, o.payloads())
	o.requireCounts(int64(len(unreadable)), 0)

	o.shop.Start()
	o.ship(servicetest.Notice(3))
	o.requireOneTextEach(servicetest.Notices(1, 3)...)
	o.shop.Stop()
	require.Equal(t, 1, o.shop.Logs.FilterMessageSnippet("cannot mark").Len())

	o.exec(mend)
	o.sweep()
	o.requireCounts(0, int64(len(unreadable)))
}

func TestARefusedRowIsReadAgainOnRetryAndAtEachStart(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	shipRefused := func(n int) {
		o.ship(servicetest.Notice(n))
		o.exec(`UPDATE sendonce_outbox SET problem = 'it could not be read'`)
	}
	shipRefused(1)
	o.sweep()
	o.requireCounts(0, 1)
	retried, err := o.Retry(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 1, retried)
	o.sweep()
	require.Equal(t, 1, o.stored())

	shipRefused(2)
	o.shop.Start()
	o.requireOneTextEach(servicetest.Notices(1, 2)...)
}

func TestANoticeThatPostgresRejectsBlocksNoOther(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	o.shop.Exec(`CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE untranslatable_character; END $$;
		CREATE TRIGGER fail BEFORE INSERT ON sendonce.notice FOR EACH ROW WHEN (NEW.id = 'shipped-3') EXECUTE FUNCTION public.fail()`)
	o.ship(servicetest.Notices(0, 9)...)
	o.sweep()
	require.Equal(t, 8, o.stored())
	stuck, err := o.Stuck(t.Context(), 10)
	require.NoError(t, err)
	require.Len(t, stuck, 1)
	require.Contains(t, stuck[0].Payload, "shipped-3")
	require.Contains(t, stuck[0].Problem, "22P05")
}

func TestARefusedRowIsAnnouncedOnceForEachProblem(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	require.NoError(t, installation.Of(o.shop.Ledger).Publish(t.Context(), installation.Replica{ID: "other", Features: []installation.Feature{installation.FeatureOutboxWebhooks}}))
	events := func() []rivertable.RefusedRow {
		rows, _ := o.shop.Pool.Query(t.Context(), `SELECT args FROM sendonce.river_job WHERE kind = $1 ORDER BY args -> 'row', id`, rivertable.OutboxWebhookKind)
		events, err := pgx.CollectRows(rows, pgx.RowTo[rivertable.RefusedRow])
		require.NoError(t, err)
		return events
	}
	o.insert(`{"id": "a", "to": "202 555 0142", "text": "Hi"}`, `{"id": "+12025550142", "12025550142": "Hi"}`)

	o.shop.Exec(fail + `CREATE TRIGGER fail BEFORE INSERT ON sendonce.river_job FOR EACH ROW EXECUTE FUNCTION public.fail()`)
	o.sweep()
	o.requireCounts(2, 0) // A row is not marked without its event.
	o.shop.Exec(mend)

	o.sweep()
	first := events()
	require.Len(t, first, 2)
	require.Equal(t, "a", first[0].NoticeID)
	require.Contains(t, first[0].Problem, "to: is a national number")
	require.NotContains(t, first[1].NoticeID+first[1].Problem, "555")

	require.NoError(t, o.Reread(t.Context()))
	_, err := o.Retry(t.Context())
	require.NoError(t, err)
	o.sweep()
	require.Equal(t, first, events())

	o.exec(`UPDATE sendonce_outbox SET payload = '{"id": "a", "to": "+12025550142"}', problem = NULL WHERE id = 1`)
	o.sweep()
	require.Len(t, events(), 3)
	require.Equal(t, "text: is required", events()[1].Problem)
}

func TestARefusedRowIsReadAgainAtTheStart(t *testing.T) {
	o := setUp(t, servicetest.Options{NoWork: true})
	o.exec(`INSERT INTO sendonce_outbox (payload, problem) VALUES
		('{"id": "a", "to": "+12025550142", "text": "Hi", "order": 1042}', 'order: is not a field of a notice')`)
	o.shop.Start()
	require.Equal(t, "1042", o.shop.Await("a", notice.Pending).Order)
}
