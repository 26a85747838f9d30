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
	require.Equal(t, &gateway.Error{Class: gateway.Unknown, Detail: err.Error()}, gateway.Classify(err))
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
