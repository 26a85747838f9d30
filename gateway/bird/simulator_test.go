package bird_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

func simulated(t *testing.T) (*bird.Client, *simulator.Simulator) {
	sim, baseURL := simtest.Start(t, simulator.Options{StoreThrottles: true})
	client, err := bird.New(bird.Config{APIKey: simulator.BirdKey, From: simulator.BirdFrom, BaseURL: baseURL})
	require.NoError(t, err)
	return client, sim
}

func TestRepeatWhileTheFirstPostRuns(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	gate, first := make(chan struct{}), make(chan error, 1)
	sim.Script(message.To, simulator.Fault{AcceptGate: gate}, simulator.Fault{AcceptGate: gate})
	// Whichever post takes the key waits at the gate, so the other answers first.
	for range 2 {
		go func() {
			_, err := client.SendOnce(ctx, message, &gateway.Doubt{Query: query, Repost: true})
			first <- err
		}()
	}
	err := <-first
	require.ErrorContains(t, err, "E01004")
	require.Equal(t, &gateway.Error{Class: gateway.Unknown, Fault: gateway.FaultGateway, Code: "bird:E01004", Detail: err.Error()}, gateway.Classify(err))
	close(gate)
	require.NoError(t, <-first)
	require.Len(t, sim.Texts(message.To), 1)
}

func TestStoredRefusalHoldsUntilTheKeyExpires(t *testing.T) {
	t.Parallel()
	client, sim := simulated(t)
	sim.Script(message.To, simulator.Throttle())
	_, err := client.SendOnce(t.Context(), message, nil)
	require.ErrorContains(t, err, "too many requests")
	_, err = client.SendOnce(t.Context(), message, nil)
	require.ErrorContains(t, err, "repeats an earlier refusal")
	require.Equal(t, gateway.Held, gateway.Classify(err).Class)
	require.Empty(t, sim.Texts(message.To))

	sim.ExpireKeys()
	_, err = client.SendOnce(t.Context(), message, nil)
	require.NoError(t, err)
	require.Len(t, sim.Texts(message.To), 1)
}

func TestMessageHeldForItsSenderGoesOutFromAnother(t *testing.T) {
	t.Parallel()
	sim, baseURL := simtest.Start(t, simulator.Options{})
	sim.Script(message.To, simulator.RefuseBird(422, "SMSNoEligibleSender"))
	send := func(from string) error {
		client, err := bird.New(bird.Config{APIKey: simulator.BirdKey, From: from, BaseURL: baseURL})
		require.NoError(t, err)
		_, err = client.SendOnce(t.Context(), message, nil)
		return err
	}
	for _, from := range []string{"Mistyped", simulator.BirdFrom} {
		err := send(from)
		require.Error(t, err)
		require.Equal(t, gateway.Held, gateway.Classify(err).Class, from)
	}
	sim.ExpireKeys()
	require.NoError(t, send(simulator.BirdFrom))
	require.Len(t, sim.Texts(message.To), 1)
}

func TestNewKeySharesTheWorkspaceAndFindsTheOldKeysMessage(t *testing.T) {
	t.Parallel()
	sim, baseURL := simtest.Start(t, simulator.Options{})
	connect := func(key string) *bird.Client {
		client, err := bird.New(bird.Config{APIKey: key, From: simulator.BirdFrom, BaseURL: baseURL})
		require.NoError(t, err)
		require.NoError(t, client.Identify(t.Context()))
		require.Equal(t, sim.WorkspaceID(), client.Contract().Workspace)
		return client
	}
	old, rotated := connect(simulator.BirdKey), connect(simulator.BirdSecondKey)
	require.NotEqual(t, old.Contract().Account, rotated.Contract().Account)
	sent, err := old.SendOnce(t.Context(), message, nil)
	require.NoError(t, err)
	sim.RevokeBirdKey(simulator.BirdKey)
	found, err := rotated.Lookup(t.Context(), query)
	require.NoError(t, err)
	require.Equal(t, sent.MessageID, found.MessageID)
}
