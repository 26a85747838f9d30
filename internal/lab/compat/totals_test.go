package compat_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// requireCounted holds the totals against the notices as they read back before the dump.
func requireCounted(t *testing.T, shop *servicetest.Shop, was stored) {
	states, reasons := map[notice.State]int64{}, map[notice.Reason]int64{}
	for _, n := range was.Notices {
		if n.Read == nil {
			continue
		}
		var state notice.State
		var reason notice.Reason
		require.NoError(t, json.Unmarshal(n.Read["state"], &state))
		require.NoError(t, json.Unmarshal(n.Read["reason"], &reason))
		if states[state]++; state == notice.NotSent {
			reasons[reason]++
		}
	}
	for range 2 {
		status := shop.Status()
		for _, state := range notice.States() {
			require.Equal(t, states[state], status.Counts[state], state)
		}
		for _, reason := range notice.NotSentReasons() {
			require.Equal(t, reasons[reason], status.NotSent[reason], reason)
		}
		require.NoError(t, shop.Ledger.CompactTotals(t.Context()))
	}
}
