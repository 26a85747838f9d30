// Package ledgertest gives a test a ledger of its own, with short ways to change its notices.
package ledgertest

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

var (
	Unkeyed = gateway.Contract{Name: "unkeyed", Account: "a"}
	Keyed   = gateway.Contract{Name: "keyed", Account: "a", KeyLifetime: 3 * time.Hour}

	Held    = &gateway.Error{Class: gateway.Held, Detail: "throttled"}
	Unknown = &gateway.Error{Class: gateway.Unknown, Detail: "timed out"}
)

type Store struct {
	*ledger.Ledger
	T *testing.T
}

func New(t *testing.T) Store {
	t.Helper()
	t.Parallel()
	timing := lifecycle.Timing{Attempts: 3, AttemptTimeout: time.Minute, ReconcileEvery: 15 * time.Second, Settle: 30 * time.Minute, ExpireAfter: time.Hour, AutoResends: 1}
	return Store{ledger.New(pgtest.Pool(t, pgtest.Migrated(t)), timing), t}
}

func (b Store) Add(id, text string) {
	b.T.Helper()
	result, err := enqueue.Tx(b.T.Context(), b.Pool(), notice.Notice{ID: id, To: "+12025550142", Text: text})
	require.NoError(b.T, err)
	require.Equal(b.T, enqueue.Created, result.Status)
}

func (b Store) TryBegin(id string, contract gateway.Contract) (attempt lifecycle.Attempt, err error) {
	_, err = b.Change(b.T.Context(), id, func(e *lifecycle.Entry) (err error) {
		attempt, err = e.Begin(contract, e.JobID, true)
		return err
	})
	return attempt, err
}

func (b Store) Begin(id string, contract gateway.Contract) lifecycle.Attempt {
	b.T.Helper()
	attempt, err := b.TryBegin(id, contract)
	require.NoError(b.T, err)
	return attempt
}

func (b Store) Apply(id string, change func(*lifecycle.Entry)) *lifecycle.Entry {
	b.T.Helper()
	entry, err := b.Change(b.T.Context(), id, func(e *lifecycle.Entry) error { change(e); return nil })
	require.NoError(b.T, err)
	return entry
}

func (b Store) Fail(id string, attempt lifecycle.Attempt, failure *gateway.Error) *lifecycle.Entry {
	b.T.Helper()
	return b.Apply(id, func(e *lifecycle.Entry) { e.Fail(attempt, failure, gateway.ShouldRetry(failure)) })
}

func (b Store) Receive(id, messageID string, state notice.State) error {
	_, err := b.Change(b.T.Context(), id, func(e *lifecycle.Entry) error {
		return e.Adopt(lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: messageID, State: state}, Source: lifecycle.FromCallback})
	})
	return err
}

func (b Store) Resend(id string) error {
	_, err := b.ChangeChain(b.T.Context(), id, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{}, "", "operator")
		return err
	})
	return err
}

func (b Store) Exec(sql string) error {
	_, err := b.Pool().Exec(b.T.Context(), sql)
	return err
}

const Address = "ann@customer.example"

func (b Store) AddWithAddress(id, to string) {
	b.T.Helper()
	result, err := enqueue.Tx(b.T.Context(), b.Pool(), notice.Notice{ID: id, To: to, Email: Address, Text: "Parcel " + id})
	require.NoError(b.T, err)
	require.Equal(b.T, enqueue.Created, result.Status)
}

func (b Store) BeginMail(id string) (attempt lifecycle.Attempt) {
	b.T.Helper()
	b.Apply(id, func(e *lifecycle.Entry) {
		e.WordMail(lifecycle.Mail{})
		var err error
		attempt, err = e.Begin(lifecycle.MailContract(), e.JobID, false)
		require.NoError(b.T, err)
	})
	return attempt
}
