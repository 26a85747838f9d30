package customer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/optout"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type store struct {
	ledgertest.Store
	customers
}
type customers = customer.Store

func newStore(t *testing.T) store {
	book := ledgertest.New(t)
	require.NoError(t, customer.Of(book.Ledger).Remember(t.Context(), optout.Uses{{Sender: optout.SenderOf(account), Brand: "default", Route: "default"}}, true))
	return store{book, customer.Of(book.Ledger)}
}
