package gatewaytest

import (
	"context"
	"errors"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

func statesContract(t *trial) {
	contract := t.Gateway.Contract()
	require.NotEmpty(t, contract.Name)
	require.NotEmpty(t, contract.Account)
	require.GreaterOrEqual(t, contract.KeyLifetime, time.Duration(0))
	require.Equal(t, contract, t.Gateway.Contract())
}

func postsOnce(t *trial) {
	receipt := t.send(message(1))
	require.Contains(t, []notice.State{notice.Accepted, notice.Delivered}, receipt.State)
	require.False(t, receipt.LookedUp)
	require.Equal(t, 1, t.Posts())
	t.requireOneText(message(1))
}

func sendsConcurrently(t *trial) {
	const count = 20
	var sends errgroup.Group
	for n := range count {
		sends.Go(func() error {
			_, err := t.Gateway.SendOnce(t.ctx, message(n), nil)
			return err
		})
	}
	require.NoError(t, sends.Wait())
	require.Equal(t, count, t.Posts())
	for n := range count {
		t.requireOneText(message(n))
	}
}

func abortsAtDeadline(t *trial) {
	t.FailNextPost(Hang)
	// On a loaded machine a short deadline can pass before the post arrives.
	for timeout := 250 * time.Millisecond; ; timeout *= 2 {
		ctx, cancel := context.WithTimeout(t.ctx, timeout)
		done := make(chan error, 1)
		go func() {
			_, err := t.Gateway.SendOnce(ctx, message(1), nil)
			done <- err
		}()
		var err error
		select {
		case err = <-done:
		case <-t.ctx.Done():
			require.FailNow(t, "SendOnce outlived its deadline")
		}
		cancel()
		if t.requireFailure(err).Class != gateway.Held || t.Posts() > 0 {
			t.requireClass(err, gateway.Unknown)
			break
		}
	}
	require.Eventually(t, func() bool { return t.Aborted() == t.Posts() }, patience, 5*time.Millisecond,
		"the provider must see the request abort")
	require.LessOrEqual(t, t.Posts(), 1)
	require.Empty(t, t.Texts(message(1).To))
}

func postsNothingOnceCanceled(t *trial) {
	ctx, cancel := context.WithCancel(t.ctx)
	cancel()
	_, err := t.Gateway.SendOnce(ctx, message(1), nil)
	require.NotEqual(t, gateway.Rejected, t.requireFailure(err).Class)
	t.send(message(2))
	require.Equal(t, 1, t.Posts())
	require.Empty(t, t.Texts(message(1).To))
}

func survivesLostReply(t *trial) {
	m := message(1)
	t.spoil(m, LoseReply, gateway.Unknown)
	receipt, err := t.repeat(m, true)
	require.NoError(t, err)
	require.NotEmpty(t, receipt.MessageID)
	// A gateway that honours keys may post again, or find the message first.
	require.Equal(t, t.Posts() == 1, receipt.LookedUp)

	again, err := t.repeat(m, true)
	require.NoError(t, err)
	require.Equal(t, receipt.MessageID, again.MessageID)
	if t.keyed() {
		require.LessOrEqual(t, t.Posts(), 3)
	} else {
		require.Equal(t, 1, t.Posts())
	}
	t.requireOneText(m)
}

func repeatsVanishedOnlyUnderKey(t *trial) {
	m := message(1)
	failure := t.spoil(m, Vanish, gateway.Unknown)
	_, err := t.repeat(m, true)
	if t.keyed() {
		require.False(t, failure.KeyVoid, "a key is for just this case")
		require.NoError(t, err)
		require.Equal(t, 2, t.Posts())
		t.requireOneText(m)
		return
	}
	t.requireClass(err, gateway.Unknown)
	require.Equal(t, 1, t.Posts())
	require.Empty(t, t.Texts(m.To))
}

func onlyLooksWithoutRepost(t *trial) {
	vanished, sent := message(1), message(2)
	t.spoil(vanished, Vanish, gateway.Unknown)
	t.spoil(sent, LoseReply, gateway.Unknown)

	_, err := t.repeat(vanished, false)
	t.requireClass(err, gateway.Unknown)
	receipt, err := t.repeat(sent, false)
	require.NoError(t, err)
	require.True(t, receipt.LookedUp)

	require.Equal(t, 2, t.Posts())
	require.Empty(t, t.Texts(vanished.To))
	t.requireOneText(sent)
}

// takesServerErrorAsUnknown posts again if the adapter allows it, as the worker would.
func takesServerErrorAsUnknown(t *trial) {
	m := message(1)
	failure := t.spoil(m, ServerError, gateway.Unknown)
	_, err := t.repeat(m, !failure.KeyVoid)
	require.NoError(t, err)
	t.requireOneText(m)
}

func holds(fault Fault) func(*trial) {
	return func(t *trial) {
		m := message(1)
		t.spoil(m, fault, gateway.Held)
		require.Empty(t, t.Texts(m.To))
		t.send(m)
		t.requireOneText(m)
	}
}

func holdsWhenUnreachable(t *trial) {
	t.Stop()
	_, err := t.Gateway.SendOnce(t.ctx, message(1), nil)
	t.requireClass(err, gateway.Held)
	t.requireReadsFail(message(1), "SM00000000000000000000000000000000")
}

func rejectsBadNumber(t *trial) {
	require.False(t, t.spoil(message(1), BadNumber, gateway.Rejected).OptedOut)
	require.Empty(t, t.Texts(message(1).To))
}

func doesNotRetryUnexpected(t *trial) {
	require.False(t, t.Gateway.ShouldRetry(nil))
	require.False(t, t.Gateway.ShouldRetry(errors.New("a bug")))
}
