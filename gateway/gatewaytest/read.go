package gatewaytest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

func looksUp(t *trial) {
	t.send(message(1))
	sent := t.send(message(2))
	t.send(message(3))

	found, err := t.Gateway.Lookup(t.ctx, t.query(message(2)))
	require.NoError(t, err)
	require.Equal(t, sent.MessageID, found.MessageID)
	require.True(t, found.LookedUp)

	_, err = t.Gateway.Lookup(t.ctx, t.query(message(4)))
	require.ErrorIs(t, err, gateway.ErrNotFound)
	require.Equal(t, 3, t.Posts())
}

// leavesTwinItsMessage has two parcels with one recipient and one text.
func leavesTwinItsMessage(t *trial) {
	first, twin := message(1), message(1)
	twin.Key = gateway.Key("second-parcel")
	taken := t.send(first).MessageID
	query := t.query(twin)

	query.TwinAbsent = true
	_, err := t.Gateway.Lookup(t.ctx, query)
	require.True(t, errors.Is(err, gateway.ErrNotFound) || errors.Is(err, gateway.ErrInconclusive), "got %v", err)

	query.TwinAbsent = false
	query.Owned = func(_ context.Context, ids []string) ([]string, error) {
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id != taken }), nil
	}
	_, err = t.Gateway.Lookup(t.ctx, query)
	require.ErrorIs(t, err, gateway.ErrNotFound)

	own := t.send(twin).MessageID
	require.NotEqual(t, taken, own)
	found, err := t.Gateway.Lookup(t.ctx, query)
	require.NoError(t, err)
	require.Equal(t, own, found.MessageID)
}

func failsReads(t *trial) {
	sent := t.send(message(1))
	t.FailReads()
	t.requireReadsFail(message(1), sent.MessageID)
	require.Equal(t, 1, t.Posts())
}

func (t *trial) requireReadsFail(m gateway.Message, messageID string) {
	t.Helper()
	_, lookup := t.Gateway.Lookup(t.ctx, t.query(m))
	_, look := t.repeat(m, false)
	_, fetch := t.Gateway.Fetch(t.ctx, messageID)
	_, probe := t.Gateway.Probe(t.ctx)
	log := t.Gateway.Log(t.ctx, t.started, func(gateway.Logged) error { return nil })
	for name, err := range map[string]error{"Lookup": lookup, "SendOnce": look, "Fetch": fetch, "Probe": probe, "Log": log} {
		require.Error(t, err, name)
		require.NotErrorIs(t, err, gateway.ErrNotFound, name)
		require.Contains(t, []gateway.Class{gateway.Unknown, gateway.Held}, t.requireFailure(err).Class, name)
	}
}

func fetches(t *trial) {
	m, other := message(1), message(2)
	id := t.send(m).MessageID
	logged, err := t.Gateway.Fetch(t.ctx, id)
	require.NoError(t, err)
	require.Equal(t, id, logged.Receipt.MessageID)
	require.Equal(t, m.To, logged.To)
	require.WithinDuration(t, t.started, logged.CreatedAt, patience)
	require.False(t, logged.Redacted)
	require.True(t, logged.Matches(m.Key, m.Text))
	require.False(t, logged.Matches(other.Key, other.Text))

	// An operator types ids, so one may be nearly right or not an id at all.
	nearly := id[:len(id)-1] + "0"
	if strings.HasSuffix(id, "0") {
		nearly = id[:len(id)-1] + "1"
	}
	for _, wrong := range []string{nearly, "", id + "?x=", "../" + id} {
		_, err = t.Gateway.Fetch(t.ctx, wrong)
		require.ErrorIs(t, err, gateway.ErrNotFound, "id %q", wrong)
	}
}

func readsLog(t *trial) {
	var sent []string
	for n := range 3 {
		sent = append(sent, t.send(message(n)).MessageID)
	}
	since := func(since time.Time) (ids []string) {
		require.NoError(t, t.Gateway.Log(t.ctx, since, func(logged gateway.Logged) error {
			ids = append(ids, logged.Receipt.MessageID)
			return nil
		}))
		return ids
	}
	require.ElementsMatch(t, sent, since(t.started))
	require.Empty(t, since(t.started.Add(time.Hour)))

	enough, visits := errors.New("enough"), 0
	require.ErrorIs(t, t.Gateway.Log(t.ctx, t.started, func(gateway.Logged) error {
		visits++
		return enough
	}), enough)
	require.Equal(t, 1, visits)
}

func probes(t *trial) {
	clock, err := t.Gateway.Probe(t.ctx)
	require.NoError(t, err)
	if !clock.IsZero() {
		require.WithinDuration(t, t.started, clock, patience)
	}
	require.Zero(t, t.Posts())
}
