package outbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestBehindATransactionPooler(t *testing.T) {
	o := setUp(t, servicetest.Options{})
	var err error
	o.Outbox, err = outbox.Open(t.Context(), pgtest.Pooler(t, o.url), o.shop.Ledger, true)
	require.NoError(t, err)
	defer o.Close()
	for round := range 3 {
		o.ship(servicetest.Notice(round))
		o.insert("not JSON")
		o.requireCounts(2, int64(round))
		o.sweep()
		o.requireCounts(0, int64(round+1))
	}
	require.Equal(t, 3, o.stored())
}
