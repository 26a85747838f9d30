package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestOnlyASlowAnswerMakesOtherWritesWaitAndNotForLong(t *testing.T) {
	b := newStore(t)
	b.Add("a", "Shipped.")
	b.Begin("a", ledgertest.Unkeyed)
	require.NoError(t, b.Exec(`UPDATE sendonce.doubt SET last_post_at = now() - interval '1 minute'`))
	for source, want := range map[lifecycle.Source]time.Duration{lifecycle.FromReply: 20 * time.Millisecond, lifecycle.FromLookup: 0, lifecycle.FromCallback: 0} {
		e, err := b.Load(t.Context(), "a")
		require.NoError(t, err)
		require.NoError(t, e.Adopt(lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: "SMa", State: notice.Accepted}, Source: source}))
		require.Equal(t, want, ledger.NewTrial([]*lifecycle.Entry{e}).Linger(), source)
	}
}
