package enqueue_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

const (
	plain = `"to": "+12025550142", "text": "Hi", `
	trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
)

// offerOwn goes the way of HTTP and the outbox, where only Go checks a notice.
func offerOwn(t *testing.T, tx pgx.Tx, payload string) enqueue.Result {
	t.Helper()
	results, err := intake.Store(t.Context(), intake.On(tx), intake.NotWaiting, []intake.Offer{intake.Read([]byte(payload))})
	require.NoError(t, err)
	return enqueue.Result{ID: results[0].ID, Status: enqueue.Status(results[0].Status), Problem: results[0].Problem}
}

func offerGo(t *testing.T, tx pgx.Tx, payload string) enqueue.Result {
	t.Helper()
	typed, err := notice.Decode([]byte(payload))
	if err != nil {
		return enqueue.Result{ID: typed.ID, Status: enqueue.Invalid, Problem: err.Error()}
	}
	return offer(t, tx, typed)
}

var doors = map[string]func(*testing.T, pgx.Tx, string) enqueue.Result{"go": offerGo, "sql": offerJSON, "own": offerOwn}

// metadataOf is an object of that many bytes.
func metadataOf(bytes int) string {
	return `{"a":"` + "\u2028" + `\n","b":"` + strings.Repeat("x", bytes-20) + `"}`
}

func TestEveryDoorStoresTheSameMarks(t *testing.T) {
	tx := begin(t, migrated(t))
	const sent = `"recipient": "+12025550142", "body": "Hi", "queue": "send", `
	cases := map[string]string{
		plain + `"parcel": " p-1 ", "priority": "High", "metadata": {"b": "1", "a": ""}`:                      sent + `"priority": 1, "urgent": true, "parcel": "p-1", "metadata": {"a": "", "b": "1"}`,
		plain + `"parcel": "", "priority": "", "metadata": "", "withdraw": "", "already_told": ""`:            sent + `"priority": 2`,
		plain + `"parcel": null, "priority": null, "metadata": null, "withdraw": null, "already_told": null`:  sent + `"priority": 2`,
		plain + `"priority": "normal", "metadata": {}, "withdraw": false, "already_told": false`:              sent + `"priority": 2`,
		plain + `"metadata": ` + metadataOf(1024):                                                             sent + `"priority": 2, "metadata": ` + metadataOf(1024),
		plain + `"traceparent": " ` + trace + `"`:                                                             sent + `"priority": 2, "traceparent": "` + trace + `"`,
		plain + `"traceparent": "cc` + trace[2:] + `-more"`:                                                   sent + `"priority": 2, "traceparent": "` + trace + `"`,
		`"withdraw": true, "parcel": "p-1", "to": "", "text": null, "data": {}, "country": "US", "order": 17`: `"queue": "retry", "priority": 2, "withdraws": true, "parcel": "p-1", "order_number": "17"`,
		`"already_told": true`: `"queue": "retry", "priority": 3, "already_told": true`,
		`"already_told": true, "to": "n/a", "email": "a@example.com", "text": "Hi", "template": "x", "send_after": "2099-01-01T00:00:00Z"`: `"queue": "retry", "priority": 3, "already_told": true`,
	}
	for _, bad := range []string{`7`, `{}`, `"none"`, `"` + strings.ToUpper(trace) + `"`, `"ff` + trace[2:] + `"`, `"` + trace + `-more"`,
		`"00-` + strings.Repeat("0", 32) + trace[35:] + `"`, `"` + trace[:36] + strings.Repeat("0", 16) + `-01"`} {
		cases[plain+`"traceparent": `+bad] = sent + `"priority": 2`
	}
	count := 0
	for fields, want := range cases {
		for door, through := range doors {
			count++
			id := fmt.Sprint(door, count)
			require.Equal(t, enqueue.Result{ID: id, Status: enqueue.Created}, through(t, tx, `{"id": "`+id+`", `+fields+`}`), fields)
			var got string
			require.NoError(t, tx.QueryRow(t.Context(), `SELECT json_strip_nulls(to_json(stored))::text FROM (
				SELECT recipient, email, body, template, order_number, send_after, parcel, withdraws, urgent, already_told, n.metadata, traceparent, queue, priority
				FROM sendonce.entry n JOIN sendonce.river_job j ON j.id = n.job_id WHERE n.id = $1) stored`, id).Scan(&got))
			require.JSONEq(t, `{`+want+`}`, got, "%s: %s", door, fields)
		}
	}
}

func TestEveryDoorRefusesTheSameMarks(t *testing.T) {
	pool := migrated(t)
	tx := begin(t, pool)
	const withdraws = `"withdraw": true, "parcel": "p", `
	cases := map[string]string{
		plain + `"parcel": "a b"`: "parcel: must be 1 to 128", plain + `"parcel": "` + strings.Repeat("p", 129) + `"`: "parcel: must be 1 to 128",
		plain + `"parcel": 7`: "parcel: must be a string", plain + `"priority": "urgent"`: "priority: must be high", plain + `"priority": 1`: "priority: must be a string",
		`"withdraw": "true", "parcel": "p"`: "withdraw: must be true or false", `"already_told": 1`: "already_told: must be true or false",
		`"withdraw": true`: "parcel: is required", withdraws + `"already_told": true`: "withdraw: cannot go with", `"already_told": true, "to": 7`: "to: must be a string",
		withdraws + `"brand": "a b"`: "brand: ", `"already_told": true, "order": "a\nb"`: "order: ", plain + `"metadata": ` + metadataOf(1025): "metadata: may take at most 1 KiB",
	}
	for _, metadata := range []string{`[]`, `"a"`, `7`, `{"a": 1}`, `{"a": null}`, `{"a": ["b"]}`, `{"a": {"b": "c"}}`, `{"a": 1e100000}`} {
		cases[plain+`"metadata": `+metadata] = "metadata: must be a JSON object of strings"
	}
	for _, field := range []string{`"to": "+12025550142"`, `"email": "a@example.com"`, `"text": "Hi"`, `"template": "x"`, `"data": {"a": 1}`, `"send_after": "2099-01-01T00:00:00Z"`} {
		cases[withdraws+field] = "withdraw: sends nothing"
	}
	for fields, problem := range cases {
		payload := `{"id": "a", ` + fields + `}`
		want := offerJSON(t, tx, payload)
		require.Equal(t, enqueue.Invalid, want.Status, fields)
		require.Regexp(t, "^"+problem, want.Problem, fields)
		for door, through := range doors {
			require.Equal(t, want, through(t, tx, payload), "%s: %s", door, fields)
		}
	}
	// Postgres could not read these as JSON, and would fail the shop's transaction.
	for _, metadata := range []notice.Data{`{"a": "\u0000"}`, `{"a": `, "{\"a\": \"\xe9\"}", `{"a": "1", "a": "2"}`} {
		require.Regexp(t, "^metadata: ", offer(t, tx, notice.Notice{ID: "a", To: "+12025550142", Text: "Hi", Metadata: metadata}).Problem, metadata)
	}
	require.NoError(t, tx.Commit(t.Context()))
	requireStored(t, pool, 0)
}

func TestOnlyAWithdrawalsParcelIsComparedInARepeat(t *testing.T) {
	tx := begin(t, migrated(t))
	const text, withdrawal, told = plain + `"parcel": "p"`, `"withdraw": true, "parcel": "p"`, `"already_told": true`
	for i, c := range []struct {
		first, second string
		want          enqueue.Status
	}{
		{text, plain + `"parcel": "q", "priority": "high", "metadata": {"a": "b"}, "traceparent": "` + trace + `"`, enqueue.Repeated},
		{text, withdrawal, enqueue.Conflict},
		{text, told, enqueue.Repeated},
		{text, told + `, "brand": "acme"`, enqueue.Conflict},
		{withdrawal, withdrawal + `, "order": "17"`, enqueue.Repeated},
		{withdrawal, `"withdraw": true, "parcel": "q"`, enqueue.Conflict},
		{withdrawal, withdrawal + `, "brand": "acme"`, enqueue.Conflict},
		{withdrawal, text, enqueue.Conflict},
		{withdrawal, told + `, "parcel": "p"`, enqueue.Conflict},
		{told, told, enqueue.Repeated},
		{told, text + `, "brand": "acme"`, enqueue.Repeated},
		{told, withdrawal, enqueue.Repeated},
	} {
		first, second := fmt.Sprintf(`{"id": "n%d", %s}`, i, c.first), fmt.Sprintf(`{"id": "n%d", %s}`, i, c.second)
		require.Equal(t, enqueue.Created, offerJSON(t, tx, first).Status)
		for door, through := range doors {
			require.Equal(t, c.want, through(t, tx, second).Status, "%s: %s after %s", door, second, first)
		}
		stored := intake.Read([]byte(first)).Notice
		stored.Brand = "default"
		require.Equal(t, c.want == enqueue.Repeated, intake.Read([]byte(second)).Repeats(stored), "the outbox's count must agree: %s after %s", second, first)
	}
}
