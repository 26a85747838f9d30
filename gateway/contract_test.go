package gateway_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

func TestKeyMustOutliveTheSettleTime(t *testing.T) {
	t.Parallel()
	first, keyed := time.Now(), gateway.Contract{KeyLifetime: time.Hour}
	require.True(t, keyed.KeyHolds(first, first.Add(30*time.Minute-1), 30*time.Minute))
	require.False(t, keyed.KeyHolds(first, first.Add(30*time.Minute), 30*time.Minute))
	require.False(t, gateway.Contract{}.KeyHolds(first, first.Add(-time.Hour), 0))
}

func TestControlPrefix(t *testing.T) {
	t.Parallel()
	contract := gateway.Contract{RewrittenPrefixes: []string{"+52", "+55"}}
	require.Equal(t, "+55", contract.ControlPrefix("+551155550142"))
	require.Equal(t, "+", contract.ControlPrefix("+12025550142"))
}

func TestClassify(t *testing.T) {
	t.Parallel()
	require.Nil(t, gateway.Classify(nil))
	require.False(t, gateway.ShouldRetry(nil))
	for class, retry := range map[gateway.Class]bool{gateway.Unknown: true, gateway.Held: true, gateway.Rejected: false} {
		failure := &gateway.Error{Class: class}
		require.Same(t, failure, gateway.Classify(fmt.Errorf("send: %w", failure)))
		require.Equal(t, retry, gateway.ShouldRetry(failure))
	}

	bug := errors.New("a bug that quotes +12025550142")
	require.Equal(t, gateway.Unexpected, gateway.Classify(bug).Class)
	require.True(t, gateway.Classify(bug).KeyVoid)
	require.NotContains(t, gateway.Classify(bug).Detail, "2025550142")
	require.False(t, gateway.ShouldRetry(bug))
}
