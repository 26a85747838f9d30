package ledger_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func (b store) callBack(id string, state notice.State) (*lifecycle.Entry, error) {
	return b.TakeCallback(b.T.Context(), id, func(e *lifecycle.Entry) error {
		return e.Adopt(lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: "SM" + id, State: state}, Source: lifecycle.FromCallback})
	})
}

// post begins an attempt in a process that has had a callback, and so keeps a copy. It returns another replica.
func (b store) post(id string) store {
	b.T.Helper()
	_, err := b.callBack("unknown", notice.Accepted)
	require.ErrorIs(b.T, err, ledger.ErrNotFound)
	b.Add(id, "Shipped.")
	b.Begin(id, ledgertest.Unkeyed)
	return store{ledgertest.Store{Ledger: ledger.New(b.Pool(), b.Timing()), T: b.T}}
}

func TestAnAnswerAndItsCallbacksEndDeliveredInAnyOrder(t *testing.T) {
	b := newStore(t)
	for _, id := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
		other := b.post(id)
		read, err := b.Load(t.Context(), id)
		require.NoError(t, err)
		var receipts errgroup.Group
		receipts.Go(func() error {
			_, err := b.TakeAnswer(t.Context(), read, gateway.Receipt{MessageID: "SM" + id, State: notice.Accepted})
			return err
		})
		for _, state := range []notice.State{notice.Accepted, notice.Delivered} {
			receipts.Go(func() error { _, err := b.callBack(id, state); return err })
		}
		require.NoError(t, receipts.Wait())
		stored, err := other.Load(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, notice.Delivered, stored.State)
	}
}

func TestACallbackKeepsWhatAnotherReplicaStoredSinceThePost(t *testing.T) {
	b := newStore(t)
	other := b.post("a")
	_, err := other.Cancel(t.Context(), "a", "operator")
	require.NoError(t, err)

	entry, err := b.callBack("a", notice.Accepted)
	require.NoError(t, err)
	require.True(t, entry.Unwanted)

	require.NoError(t, other.Receive("a", "SMa", notice.Delivered))
	entry, err = b.callBack("a", notice.Undelivered)
	require.NoError(t, err)
	require.Equal(t, notice.Delivered, entry.State)
	require.Empty(t, entry.ResentAs)
}

func TestACallbackIsRefusedOnlyOnTheStoredRow(t *testing.T) {
	b := newStore(t)
	require.NoError(t, b.post("a").Receive("a", "SMa", notice.Accepted))
	entry, err := b.TakeCallback(t.Context(), "a", func(e *lifecycle.Entry) error {
		if e.State == notice.Sending {
			return errors.New("refused")
		}
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, notice.Accepted, entry.State)
}
