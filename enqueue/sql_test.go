package enqueue_test

import (
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/notice"
)

func TestTheFunctionRefusesBadInputAndNeverRaises(t *testing.T) {
	pool := migrated(t)
	tx := begin(t, pool)
	call := func(argument *string) []enqueue.Result {
		rows, _ := tx.Query(t.Context(), `SELECT coalesce(id, ''), status, coalesce(problem, '') FROM sendonce.enqueue($1::text::jsonb)`, argument)
		results, err := pgx.CollectRows(rows, pgx.RowToStructByPos[enqueue.Result])
		require.NoError(t, err)
		return results
	}
	// In jsonb the last of a repeated key wins, so each of these replaces one good field.
	with := func(field string) string { return `{"id": "a", "to": "+12025550142", "text": "Hi", ` + field + `}` }
	for argument, problem := range map[string]string{
		`null`: "JSON object", `7`: "JSON object", `"a"`: "JSON object", `[[]]`: "JSON object", `{}`: "id: ",
		with(`"sendafter": ""`):          "may hold only",
		with(`"offered_by": "the boss"`): "may hold only", with(`"rendered": {"text": "Other words"}`): "may hold only",
		with(`"left_out": "Any words"`): "may hold only", with(`"problem": "Any words"`): "may hold only",
		with(`"left_out": "garbled_number"`): "may hold only", with(`"left_out": "garbled_address", "email": "a@example.com"`): "may hold only",
		with(`"to": "+1202555014"`): "to: cannot exist", with(`"to": 0, "email": "a@example.com"`): "to: ",
		with(`"id": 7`): "id: ", with(`"id": "a~2"`): "id: ", with(`"id": "a\n"`): "id: ",
		with(`"id": "` + strings.Repeat("a", 129) + `"`): "id: ",
		with(`"to": null`): "to: ", with(`"to": "202 555 0142"`): "to: ", with(`"to": {}`): "to: ",
		with(`"text": " "`): "text: ", with(`"text": ["Hi"]`): "text: ",
		with(`"text": "` + strings.Repeat("a", 1601) + `"`): "text: ",
		with(`"time_zone": "+05:30"`):                       "time_zone: ",
		with(`"occurred_at": "2026-02-30T00:00:00Z"`):       "occurred_at: ",
		with(`"send_after": "tomorrow"`):                    "send_after: ",
		with(`"send_after": "2026-03-01T00:00:00+99:00"`):   "send_after: ",
		with(`"expires_at": 7`):                             "expires_at: ",
	} {
		results := call(&argument)
		require.Len(t, results, 1, argument)
		require.Equal(t, enqueue.Invalid, results[0].Status, argument)
		require.Contains(t, results[0].Problem, problem, argument)
	}
	require.Equal(t, enqueue.Invalid, call(nil)[0].Status)
	require.Empty(t, call(new(`[]`)))
	require.Equal(t, enqueue.Created, call(new(with(`"send_after": null`)))[0].Status)
	require.Equal(t, enqueue.Repeated, call(new(with(`"repeat_only": true`)))[0].Status)
	require.Equal(t, enqueue.Conflict, call(new(with(`"repeat_only": true, "id": "b"`)))[0].Status)
	require.NoError(t, tx.Commit(t.Context()))
	requireStored(t, pool, 1)
}

func TestTheGoPackagesNoticesAreCheckedOnlyOnce(t *testing.T) {
	pool := migrated(t)
	_, err := pool.Exec(t.Context(), `DROP FUNCTION sendonce.read_offer`)
	require.NoError(t, err)
	results, err := enqueue.ManyTx(t.Context(), pool, []notice.Notice{shipped(1), {ID: "a~2"}, shipped(1)})
	require.NoError(t, err)
	require.Equal(t, []enqueue.Status{enqueue.Created, enqueue.Invalid, enqueue.Repeated}, []enqueue.Status{results[0].Status, results[1].Status, results[2].Status})
	require.Equal(t, shipped(1).ID, results[0].ID)
	requireStored(t, pool, 1)
}

func TestACheckByOtherRulesOrOfOurOwnFieldsDoesNotCount(t *testing.T) {
	pool := migrated(t)
	for field, edition := range map[string]string{`"text": ""`: "2", `"to": "+1 202 555 0142"`: "1", `"id": "a~2"`: "1", `"offered_by": "the boss"`: "1", `"rendered": {"text": "Other words"}`: "1"} {
		var statuses []enqueue.Status
		require.NoError(t, pool.QueryRow(t.Context(), `SELECT array_agg(status) FROM sendonce.enqueue($1::text::jsonb)`,
			`[{"id": "", "checked_by": `+edition+`}, {"id": "a", "to": "+12025550142", "text": "Hi", `+field+`}]`).Scan(&statuses))
		require.Equal(t, []enqueue.Status{enqueue.Invalid, enqueue.Invalid}, statuses, field)
	}
	requireStored(t, pool, 0)
}

func TestTheCommitIsSynchronousWhateverTheSessionSays(t *testing.T) {
	conn, err := migrated(t).Acquire(t.Context())
	require.NoError(t, err)
	defer conn.Release()
	_, err = conn.Exec(t.Context(), `
		CREATE TABLE public.at_commit (id text, setting text);
		CREATE FUNCTION public.record() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO public.at_commit VALUES (NEW.id, current_setting('synchronous_commit')); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER record AFTER INSERT ON sendonce.notice INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.record()`)
	require.NoError(t, err)

	for order, c := range []struct{ session, commit string }{{"off", "on"}, {"local", "on"}, {"remote_apply", "remote_apply"}} {
		_, err := conn.Exec(t.Context(), `SET synchronous_commit = `+c.session)
		require.NoError(t, err)
		require.NoError(t, pgx.BeginFunc(t.Context(), conn, func(tx pgx.Tx) error {
			offer(t, tx, shipped(order))
			return nil
		}))
		var commit, session string
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT setting, current_setting('synchronous_commit') FROM public.at_commit WHERE id = $1`,
			shipped(order).ID).Scan(&commit, &session))
		require.Equal(t, c.commit, commit)
		require.Equal(t, c.session, session, "the session keeps its own setting")
	}
}

func TestOneGrantLetsARoleEnqueueAndNothingElse(t *testing.T) {
	owner := migrated(t)
	role := "shop_" + strings.ToLower(rand.Text())
	_, err := owner.Exec(t.Context(), `CREATE ROLE `+role+` LOGIN PASSWORD 'test'`)
	require.NoError(t, err)
	address, err := url.Parse(owner.Config().ConnString())
	require.NoError(t, err)
	address.User = url.UserPassword(role, "test")
	shop := pgtest.Pool(t, address.String())

	_, err = enqueue.Tx(t.Context(), shop, shipped(1))
	require.ErrorContains(t, err, pgerrcode.InsufficientPrivilege)
	requireStored(t, owner, 0)

	_, err = owner.Exec(t.Context(), `GRANT EXECUTE ON FUNCTION sendonce.enqueue TO `+role)
	require.NoError(t, err)
	require.Equal(t, enqueue.Created, offer(t, shop, shipped(1)).Status)
	requireStored(t, owner, 1)

	for _, function := range []string{"sendonce.offer", "sendonce.store"} {
		_, err := shop.Exec(t.Context(), `SELECT `+function+`('[]')`)
		require.ErrorContains(t, err, "permission denied for function")
	}
	rows, _ := owner.Query(t.Context(), `SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'sendonce'::regnamespace AND relkind IN ('r', 'v', 'S')`)
	relations, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.Contains(t, relations, "sendonce.notice")
	for _, relation := range relations {
		_, err := shop.Exec(t.Context(), `SELECT FROM `+relation)
		require.ErrorContains(t, err, pgerrcode.InsufficientPrivilege, relation)
	}
}
