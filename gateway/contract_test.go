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

func TestForms(t *testing.T) {
	t.Parallel()
	contract := gateway.Contract{RewrittenPrefixes: []string{"+52", "+54", "+55"}}
	for short, long := range map[string]string{
		"+525555550142": "+5215555550142", "+541155550142": "+5491155550142", "+551195550142": "+5511995550142",
	} {
		require.Equal(t, []string{short, long}, contract.Forms(short))
		require.Equal(t, []string{long, short}, contract.Forms(long))
		require.Equal(t, []string{short}, gateway.Contract{}.Forms(short))
	}
	require.Equal(t, []string{"+12025550142"}, contract.Forms("+12025550142"))
}

func TestSenderExcludes(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		set, logged string
		want        bool
	}{
		{"+12025550100", "+12025550100", false},
		{"(202) 555-0100", "+12025550100", false},
		{"+5215555550100", "+525555550100", false},
		{"+541155550100", "+5491155550100", false},
		{"Shop", "SHOP", false},
		{"50100", "50100", false},
		{"+12025550100", "", false},
		{"", "+12025550100", false},
		{"+12025550100", "+12025550199", true},
		{"50100", "+12025550100", true},
		{"Shop", "+12025550100", true},
	} {
		require.Equal(t, test.want, gateway.Sender{From: test.set}.Excludes(gateway.Sender{From: test.logged}), "%+v", test)
	}
}

func TestAServiceMayUseRCSInPlaceOfItsNumber(t *testing.T) {
	t.Parallel()
	const number, agent = "+12025550100", "rcs:shop_agent"
	for _, test := range []struct {
		set, logged gateway.Sender
		ours        bool
	}{
		{gateway.Sender{From: number, Service: "MG1"}, gateway.Sender{From: agent, Service: "MG1"}, true},
		{gateway.Sender{From: number, Service: "MG1"}, gateway.Sender{From: agent}, true},
		{gateway.Sender{From: agent, Service: "MG1"}, gateway.Sender{From: number, Service: "MG1"}, true},
		{gateway.Sender{From: number, Service: "MG1"}, gateway.Sender{From: agent, Service: "MG2"}, false},
		{gateway.Sender{From: number}, gateway.Sender{From: agent, Service: "MG1"}, false},
		{gateway.Sender{From: "rcs:other_agent"}, gateway.Sender{From: agent}, false},
	} {
		require.Equal(t, !test.ours, test.set.Excludes(test.logged), "%+v", test)
		require.Equal(t, test.ours, test.set.Receives(gateway.Reply{To: test.logged}), "%+v", test)
	}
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
