package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	unkeyed = gateway.Contract{Name: "unkeyed", Account: "a"}
	keyed   = gateway.Contract{Name: "keyed", Account: "a", KeyLifetime: 3 * time.Hour}

	held    = &gateway.Error{Class: gateway.Held, Detail: "throttled"}
	unknown = &gateway.Error{Class: gateway.Unknown, Detail: "timed out"}
)

type store struct {
	*ledger.Ledger
	t *testing.T
}

func newStore(t *testing.T) store {
	t.Helper()
	t.Parallel()
	timing := lifecycle.Timing{Attempts: 3, AttemptTimeout: time.Minute, ReconcileEvery: 15 * time.Second, Settle: 30 * time.Minute, ExpireAfter: time.Hour, AutoResends: 1}
	return store{ledger.New(pgtest.Pool(t, pgtest.Migrated(t)), timing), t}
}

func (b store) offer(id, text string) {
	b.t.Helper()
	result, err := enqueue.Tx(b.t.Context(), b.Pool(), notice.Notice{ID: id, To: "+12025550142", Text: text})
	require.NoError(b.t, err)
	require.Equal(b.t, enqueue.Created, result.Status)
}

func (b store) tryBegin(id string, contract gateway.Contract) (attempt lifecycle.Attempt, err error) {
	_, err = b.Change(b.t.Context(), id, func(e *lifecycle.Entry) (err error) {
		attempt, err = e.Begin(contract, e.JobID, true)
		return err
	})
	return attempt, err
}

func (b store) begin(id string, contract gateway.Contract) lifecycle.Attempt {
	b.t.Helper()
	attempt, err := b.tryBegin(id, contract)
	require.NoError(b.t, err)
	return attempt
}

func (b store) change(id string, change func(*lifecycle.Entry)) *lifecycle.Entry {
	b.t.Helper()
	entry, err := b.Change(b.t.Context(), id, func(e *lifecycle.Entry) error { change(e); return nil })
	require.NoError(b.t, err)
	return entry
}

func (b store) fail(id string, attempt lifecycle.Attempt, failure *gateway.Error) *lifecycle.Entry {
	b.t.Helper()
	return b.change(id, func(e *lifecycle.Entry) { e.Fail(attempt, failure, gateway.ShouldRetry(failure)) })
}

func (b store) adopt(id, messageID string, state notice.State) error {
	_, err := b.Change(b.t.Context(), id, func(e *lifecycle.Entry) error {
		return e.Adopt(lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: messageID, State: state}, Source: lifecycle.FromCallback})
	})
	return err
}

func (b store) resend(id string) error {
	_, err := b.ChangeChain(b.t.Context(), id, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{}, "", "operator")
		return err
	})
	return err
}

func (b store) exec(sql string) error {
	_, err := b.Pool().Exec(b.t.Context(), sql)
	return err
}
