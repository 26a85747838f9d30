package backoff_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/backoff"
)

func TestAWaitDoublesUpToItsLimit(t *testing.T) {
	var last time.Duration
	for times, want := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
		last = backoff.Next(last, time.Second, 30*time.Second)
		require.Equal(t, want*time.Second, last)
		require.Equal(t, last, backoff.Doubled(time.Second, times, 30*time.Second))
	}
	require.Equal(t, time.Second, backoff.Doubled(time.Second, -1, time.Minute))
	require.Equal(t, time.Second, backoff.Doubled(time.Minute, 0, time.Second))
	require.Equal(t, time.Second, backoff.Next(0, time.Minute, time.Second))
}

func TestAWaitNeverOverflows(t *testing.T) {
	for _, times := range []int{34, 63, 64, 1 << 30} {
		require.Equal(t, backoff.NoLimit, backoff.Doubled(time.Second, times, backoff.NoLimit))
	}
	require.Equal(t, backoff.NoLimit, backoff.Next(backoff.NoLimit, time.Second, backoff.NoLimit))
}
