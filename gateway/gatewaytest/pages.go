package gatewaytest

import (
	"context"
	"math/big"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

// readPages follows the cursor to the end.
func readPages[T any](t *trial, page func(context.Context, time.Time, string) ([]T, string, error), since time.Time) (all []T) {
	t.Helper()
	for cursor := ""; ; {
		items, next, err := page(t.ctx, since, cursor)
		require.NoError(t, err)
		require.NotContains(t, next, numberMark, "a cursor must hold no phone number")
		if all, cursor = append(all, items...), next; next == "" {
			return all
		}
	}
}

func logPages(pager gateway.LogPager, from string) func(context.Context, time.Time, string) ([]gateway.Logged, string, error) {
	return func(ctx context.Context, since time.Time, cursor string) ([]gateway.Logged, string, error) {
		return pager.LogPage(ctx, from, since, cursor)
	}
}

func pagesItsLog(t *trial) {
	pager, ok := t.Gateway.(gateway.LogPager)
	if !ok {
		t.Skip("it is no LogPager")
	}
	var sent []string
	for n := range 5 {
		sent = append(sent, t.send(message(n)).MessageID)
	}
	for _, from := range []string{"", t.Gateway.Contract().Sender.From} {
		var listed []string
		for _, logged := range readPages(t, logPages(pager, from), t.started) {
			listed = append(listed, logged.Receipt.MessageID)
		}
		require.ElementsMatch(t, sent, listed)
	}
	require.Empty(t, readPages(t, logPages(pager, ""), t.started.Add(time.Hour)))

	t.FailReads()
	_, _, err := pager.LogPage(t.ctx, "", t.started, "")
	t.requireFailure(err)
}

func statesCost(t *trial) {
	if t.Charge == nil {
		t.Skip("its harness has no Charge")
	}
	m := message(1)
	sent := t.send(m)
	unpriced, err := t.Gateway.Fetch(t.ctx, sent.MessageID)
	require.NoError(t, err)
	require.Empty(t, sent.Price+sent.Currency+unpriced.Receipt.Price+unpriced.Receipt.Currency, "a price that is unknown must be empty")

	segments, price, currency := t.Charge(sent.MessageID)
	fetched, err := t.Gateway.Fetch(t.ctx, sent.MessageID)
	require.NoError(t, err)
	found, err := t.Gateway.Lookup(t.ctx, t.query(m))
	require.NoError(t, err)
	receipts := map[string]gateway.Receipt{"Fetch": fetched.Receipt, "Lookup": found}
	if pager, ok := t.Gateway.(gateway.LogPager); ok {
		listed := readPages(t, logPages(pager, ""), t.started)
		require.Len(t, listed, 1)
		receipts["LogPage"] = listed[0].Receipt
	}
	for name, receipt := range receipts {
		require.True(t, receipt.Priced(), "%s gave %q %q", name, receipt.Price, receipt.Currency)
		require.Equal(t, exact(price), exact(receipt.Price), name)
		require.Equal(t, currency, receipt.Currency, name)
		require.Equal(t, segments, receipt.Segments, name)
	}
}

// exact is the same for every way to write one decimal.
func exact(decimal string) string {
	if number, ok := new(big.Rat).SetString(decimal); ok {
		return number.String()
	}
	return decimal
}
