package scenarios_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// refuseChangeTo has Postgres refuse to put a notice in that state, until the function refuse is dropped.
func (s *shop) refuseChangeTo(state notice.State) {
	s.Exec(`CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no room for %', NEW.state; END $$;
		CREATE TRIGGER refuse_` + string(state) + ` BEFORE INSERT ON sendonce.outcome FOR EACH ROW WHEN (NEW.state = '` + string(state) + `') EXECUTE FUNCTION refuse();
		CREATE TRIGGER refuse_change_` + string(state) + ` BEFORE UPDATE ON sendonce.outcome FOR EACH ROW
		WHEN (NEW.state <> OLD.state AND NEW.state = '` + string(state) + `') EXECUTE FUNCTION refuse()`)
}

// requireFailedPass waits for one pass whose error has all those parts, and holds that the gateway was not blamed.
func (s *shop) requireFailedPass(parts ...string) {
	s.t.Helper()
	query := `SELECT count(*) FROM sendonce.river_job WHERE kind = 'reconcile'`
	for _, part := range parts {
		query += ` AND errors::text LIKE '%` + part + `%'`
	}
	blamed := func() int { return s.Logs.FilterMessageSnippet("gateway").FilterFieldKey("error").Len() }
	s.Until("a pass fails", func() bool { return s.Count(query) > 0 || blamed() > 0 })
	require.Zero(s.t, blamed(), "the gateway was blamed")
	require.Zero(s.t, s.Count(`SELECT count(*) FROM sendonce.entry WHERE awaiting = 'log'`))
}

func TestAWriteThatTheLedgerRefusesFailsThePass(t *testing.T) {
	t.Parallel()
	for name, count := range map[string]int{"after single reads": 1, "after a page": 60} {
		t.Run("a status "+name, func(t *testing.T) {
			s := newShop(t, options{Env: noCallbacks, ExpectErrors: true})
			s.refuseChangeTo(notice.Delivered)
			s.Offer(servicetest.Notices(0, count)...)
			s.Start()
			s.requireFailedPass("no room for delivered")

			s.Exec(`DROP FUNCTION refuse CASCADE`)
			s.awaitCount(notice.Delivered, count)
		})
	}
}

func TestAPassReportsEachOfItsFailures(t *testing.T) {
	s := newShop(t, options{Env: mending(env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_AUTO_RESENDS": "0"}), ExpectErrors: true})
	s.leaveUnconfirmed(first, true)
	s.leaveUnconfirmed(servicetest.Notice(1), false)
	s.refuseChangeTo(notice.Delivered)
	s.refuseChangeTo(notice.NotSent)
	s.Start()
	s.requireFailedPass("no room for delivered", "no room for not_sent")
}

func TestALedgerThatCannotBeReadDuringALookupIsNotTheGatewaysFault(t *testing.T) {
	s := newShop(t, options{Env: noCallbacks, ExpectErrors: true, Wrap: aroundLookup(func(lookup lookupFunc) lookupFunc {
		return func(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
			owned := query.Owned
			// Postgres refuses a NUL.
			query.Owned = func(ctx context.Context, ids []string) ([]string, error) { return owned(ctx, append(ids, "\x00")) }
			return lookup(ctx, query)
		}
	})})
	s.leaveUnconfirmed(first, true)
	s.Start()
	s.requireFailedPass("invalid byte sequence")
}

func TestAGatewayThatCannotBeReadFailsNoPass(t *testing.T) {
	s := newShop(t, options{Env: noCallbacks, Wrap: aroundLookup(func(lookupFunc) lookupFunc {
		return func(context.Context, gateway.Query) (gateway.Receipt, error) {
			return gateway.Receipt{}, errors.New("an adapter's own error")
		}
	})})
	s.leaveUnconfirmed(first, true)
	s.Start()
	s.Until("it waits for the log", func() bool { return s.Get(first.ID).Entry.Awaiting == lifecycle.AwaitLog })
	s.AwaitPasses(2)
	require.Zero(t, s.Logs.FilterMessage("a reconciler pass failed").Len())
}
