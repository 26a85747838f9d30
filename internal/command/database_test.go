package command

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ops/doctor"
)

// liveADay sends through two doors and two replicas, and runs the commands that read and write.
func liveADay(t *testing.T, shop *servicetest.Shop) {
	t.Helper()
	sh := shellAt(t, shop)
	sh.ok("migrate")
	shop.Start()
	shop.AddReplica()
	notices := servicetest.Notices(0, 40)
	sh.typing(asLines(t, notices[1:]...)).ok("send")
	shop.Exec(`INSERT INTO sendonce_outbox (payload) VALUES ('` + asLines(t, notices[0]) + `')`)
	for _, n := range notices {
		shop.AwaitSent(n.ID)
		require.Len(t, shop.Sim.Texts(n.To), 1)
	}
	shop.AwaitPasses(2)
	for _, command := range [][]string{
		{"pause"}, {"send", "--id", "late", "--to", "+12025559999", "--text", "Hi"}, {"cancel", "late"}, {"resume"},
		{"status"}, {"list"}, {"show", "late"}, {"outbox"}, {"audit", "--since", "1h"},
	} {
		sh.ok(command...)
	}
	sh.diagnoses(verdicts{"database": doctor.OK, "schema": doctor.OK, "outbox": doctor.OK})
}

// shopWithOutbox is reached through a pooler if asked, and is never told so.
func shopWithOutbox(t *testing.T, database string, pooled bool) *servicetest.Shop {
	pgtest.Exec(t, database, outbox.Schema)
	reached := database
	if pooled {
		reached = pgtest.Pooler(t, database)
	}
	return servicetest.New(t, servicetest.Options{Database: database, Env: servicetest.Env{"DATABASE_URL": reached, "SENDONCE_OUTBOX_URL": reached}})
}

func TestAStricterDefaultIsolationWorks(t *testing.T) {
	t.Parallel()
	for _, level := range []string{"serializable", "repeatable read"} {
		for _, pooled := range []bool{false, true} {
			t.Run(fmt.Sprint(level, " pooled=", pooled), func(t *testing.T) {
				t.Parallel()
				database := pgtest.Empty(t)
				pgtest.SetDefault(t, database, "default_transaction_isolation", level)
				databaseShell(t, database).ok("migrate")
				shop := shopWithOutbox(t, database, pooled)
				shop.Exec(`CREATE TABLE strict_write (name text);
					CREATE FUNCTION note_level() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
						INSERT INTO public.strict_write SELECT TG_TABLE_NAME WHERE current_setting('transaction_isolation') <> 'read committed';
						RETURN NULL;
					END $$`)
				for _, table := range []string{"sendonce.notice", "sendonce.river_job", "sendonce.river_leader", "sendonce.river_queue", "sendonce_outbox"} {
					shop.Exec(`CREATE TRIGGER note_level AFTER INSERT OR UPDATE OR DELETE ON ` + table + ` EXECUTE FUNCTION note_level()`)
				}
				liveADay(t, shop)
				require.Zero(t, shop.Count(`SELECT count(*) FROM strict_write`))
			})
		}
	}
}

func TestAPublicationForAllTablesWorks(t *testing.T) {
	t.Parallel()
	database := pgtest.Migrated(t)
	pgtest.Exec(t, database, `CREATE PUBLICATION everything FOR ALL TABLES`)
	liveADay(t, shopWithOutbox(t, database, false))
}

func TestNothingLeaksThroughAPoolerThatWeWereNotToldOf(t *testing.T) {
	t.Parallel()
	shop := shopWithOutbox(t, pgtest.Migrated(t), true)
	liveADay(t, shop)
	orders := pgtest.Pool(t, shop.Options.Env["DATABASE_URL"]+"&default_query_exec_mode=exec")
	// Each open transaction holds another of the pooler's connections.
	for range pgtest.PoolerSize {
		tx, err := orders.Begin(t.Context())
		require.NoError(t, err)
		defer func() { require.NoError(t, tx.Rollback(t.Context())) }()
		rows, _ := tx.Query(t.Context(), `
			SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN ('application_name', 'transaction_isolation')
			UNION ALL SELECT 'LISTEN ' || pg_listening_channels()
			UNION ALL SELECT 'PREPARE ' || statement FROM pg_prepared_statements
			UNION ALL SELECT 'advisory lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`)
		leaks, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		require.Empty(t, leaks)
	}
}

// refuses requires that all three commands fail with the cause.
func (s shell) refuses(cause string) {
	s.t.Helper()
	s.fails(cause, "migrate")
	s.fails(cause, "serve")
	require.Contains(s.t, s.fails("failed", "doctor").stdout, cause)
}

// idleShell has the settings of a shop whose service is not running.
func idleShell(t *testing.T, shop *servicetest.Shop) shell {
	return shellAt(t, shop).setting("SENDONCE_ADDR=127.0.0.1:0", "SENDONCE_PUBLIC_URL=")
}

func TestADatabaseThatWouldGarbleTextsIsRefused(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := idleShell(t, shop)
	for _, encoding := range []string{"LATIN1", "SQL_ASCII"} {
		sh.setting("DATABASE_URL=" + pgtest.Encoded(t, encoding)).refuses("encoding is " + encoding + ", not UTF-8")
	}
	pgtest.SetDefault(t, shop.DatabaseURL, "client_encoding", "LATIN1")
	sh.refuses("client_encoding is LATIN1")
	sh.setting("DATABASE_URL=" + shop.DatabaseURL + "&client_encoding=UTF8").ok("migrate")
}

func TestAnOutboxWhoseRowsAreHiddenIsRefused(t *testing.T) {
	t.Parallel()
	orders := pgtest.Empty(t)
	pgtest.Exec(t, orders, `CREATE ROLE hidden_relay LOGIN PASSWORD 'test'`)
	defer pgtest.Exec(t, orders, `DROP OWNED BY hidden_relay; DROP ROLE hidden_relay`)
	sh := idleShell(t, servicetest.New(t, servicetest.Options{})).setting("SENDONCE_OUTBOX_URL=" + asRole(t, orders, "hidden_relay"))
	early := sh.run("migrate")
	require.Zero(t, early.code, "the table may be made later")
	require.Contains(t, early.stderr, "the outbox was not checked")

	pgtest.Exec(t, orders, outbox.Schema+`; GRANT ALL ON sendonce_outbox TO hidden_relay; ALTER TABLE sendonce_outbox ENABLE ROW LEVEL SECURITY`)
	sh.refuses("row-level security")
}

func asRole(t *testing.T, database, role string) string {
	parsed, err := url.Parse(database)
	require.NoError(t, err)
	parsed.User = url.UserPassword(role, "test")
	return parsed.String()
}

// dropPrivileges leaves what pg_restore --no-acl leaves.
const dropPrivileges = `UPDATE pg_namespace SET nspacl = NULL WHERE nspname = 'sendonce';
	UPDATE pg_proc SET proacl = NULL WHERE pronamespace = 'sendonce'::regnamespace`

func TestMigrateRepairsARestoreWithoutPrivileges(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := idleShell(t, shop)
	shop.Exec(dropPrivileges)
	sh.fails("--no-acl", "serve")
	require.Regexp(t, `fail +schema .*--no-acl`, sh.fails("schema", "doctor").stdout)
	sh.ok("pause")

	shop.Exec(`CREATE ROLE restored_orders LOGIN PASSWORD 'test'; CREATE ROLE restored_other LOGIN PASSWORD 'test';
		GRANT EXECUTE ON FUNCTION sendonce.enqueue TO restored_orders`)
	defer shop.Exec(`DROP OWNED BY restored_orders; DROP ROLE restored_orders, restored_other`)
	sh.ok("migrate")
	sh.diagnoses(verdicts{"schema": doctor.OK})
	enqueueAs := func(role string) error {
		_, err := enqueue.Tx(t.Context(), pgtest.Pool(t, asRole(t, shop.DatabaseURL, role)), servicetest.Notice(0))
		return err
	}
	require.NoError(t, enqueueAs("restored_orders"))
	require.ErrorContains(t, enqueueAs("restored_other"), "permission denied for function")

	// Shipments may now depend on the right that every role has, so migrate must not revoke it.
	shop.Exec(`GRANT EXECUTE ON FUNCTION sendonce.enqueue TO PUBLIC`)
	sh.refuses("may enqueue texts")
	require.NoError(t, enqueueAs("restored_other"))
	shop.Exec(`REVOKE EXECUTE ON FUNCTION sendonce.enqueue FROM PUBLIC`)
	sh.ok("migrate")
}

// The tests' Postgres runs without fsync, as Neon's does.
func TestDoctorKnowsThatNeonNeedsNoFsync(t *testing.T) {
	t.Parallel()
	database := pgtest.Migrated(t)
	sh := databaseShell(t, database)
	sh.diagnoses(verdicts{"durability": doctor.Fail})
	pgtest.SetDefault(t, database, "neon.tenant_id", "0123456789abcdef0123456789abcdef")
	sh.diagnoses(verdicts{"durability": doctor.OK})
}

func TestDoctorNamesWhatAReindexLeftUntilMigrateDropsIt(t *testing.T) {
	t.Parallel()
	database := pgtest.Migrated(t)
	pgtest.Exec(t, database, `CREATE INDEX river_job_kind_ccnew ON sendonce.river_job (kind);
		UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'sendonce.river_job_kind_ccnew'::regclass`)
	sh := databaseShell(t, database)
	require.Regexp(t, `warn +schema .*river_job_kind_ccnew`, sh.run("doctor").stdout)
	sh.ok("migrate")
	sh.diagnoses(verdicts{"schema": doctor.OK})
}
