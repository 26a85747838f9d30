package servicetest

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// watchDatabase turns every write to the ledger or to River's jobs into an event to wait on.
func (s *Shop) watchDatabase() {
	s.Exec(`
		CREATE OR REPLACE FUNCTION public.announce() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NOTIFY changed; RETURN NULL; END $$;
		CREATE OR REPLACE TRIGGER announce AFTER INSERT OR UPDATE ON sendonce.river_job EXECUTE FUNCTION public.announce();
		DO $$ DECLARE name text; BEGIN
			FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'sendonce' AND tablename ~ '^(notice|open|doubt|outcome|follow_up|heartbeat|gap|repl|opt_?out)' LOOP
				EXECUTE format('CREATE OR REPLACE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON sendonce.%I EXECUTE FUNCTION public.announce()', name);
			END LOOP;
		END $$`)
	s.Reconnect()
}

// Reconnect is for after a restart of the database, which has ended the test's own connections.
func (s *Shop) Reconnect() {
	s.Pool.Reset()
	ctx := s.tb.Context()
	conn, err := pgx.Connect(ctx, s.DatabaseURL)
	require.NoError(s.tb, err)
	_, err = conn.Exec(ctx, `LISTEN changed`)
	require.NoError(s.tb, err)
	go func() {
		defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
		for {
			if _, err := conn.WaitForNotification(ctx); err != nil {
				return
			}
			s.changed.Notify()
		}
	}()
}

// Until returns once done holds. It asks again after every write to the ledger or to River's jobs.
func (s *Shop) Until(what string, done func() bool) {
	s.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	if s.changed.Until(ctx, done) != nil {
		require.FailNow(s.tb, "gave up waiting until "+what)
	}
}

// Await returns the notice once it is in one of those states.
func (s *Shop) Await(id string, states ...notice.State) readback.Record {
	s.tb.Helper()
	var record readback.Record
	s.Until(id+" is "+string(states[0]), func() bool {
		var err error
		record, err = readback.Of(s.Ledger).Get(s.tb.Context(), id)
		return err == nil && slices.Contains(states, record.State)
	})
	return record
}

// AwaitSent returns the notice once it has a message id.
func (s *Shop) AwaitSent(id string) readback.Record {
	s.tb.Helper()
	return s.Await(id, notice.Accepted, notice.Delivered, notice.Undelivered)
}

// AwaitPosts returns once that many posts for the phone have reached the gateway.
func (s *Shop) AwaitPosts(phone string, posts int) {
	s.tb.Helper()
	ctx, cancel := context.WithTimeout(s.tb.Context(), Patience)
	defer cancel()
	require.NoError(s.tb, s.Sim.Wait(ctx, func() bool { return len(s.Sim.Posts(phone)) >= posts }))
}

// AwaitPasses returns once the reconciler has finished that many more passes.
// It is how a test keeps watching after a job has ended.
func (s *Shop) AwaitPasses(passes int) {
	s.tb.Helper()
	for range passes {
		before := s.Status().ReconciledAt
		s.Until("the reconciler makes a pass", func() bool { return s.Status().ReconciledAt.After(before) })
	}
}
