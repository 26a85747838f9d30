package gatewaytest

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

// Each check here is for an ability that an adapter may lack, and skips if the adapter does not claim it.

func namesWhoseFault(t *trial) {
	claimed := false
	for n, test := range []struct {
		fault Fault
		class gateway.Class
		whose gateway.Fault
	}{
		{Throttle, gateway.Held, gateway.FaultRate},
		{BadCredentials, gateway.Held, gateway.FaultSender},
		{BadNumber, gateway.Rejected, gateway.FaultRecipient},
	} {
		failure := t.spoil(message(n), test.fault, test.class)
		if failure.Fault != "" {
			require.Equal(t, test.whose, failure.Fault, test.fault)
		}
		if failure.Code != "" {
			require.True(t, strings.HasPrefix(failure.Code, t.Gateway.Contract().Name+":"), "the code %q must start with the provider's name", failure.Code)
		}
		claimed = claimed || failure.Fault != "" || failure.Code != ""
	}
	if !claimed {
		t.Skip("its errors have no Fault or Code")
	}
}

func tellsSendersApart(t *trial) {
	ours := t.Gateway.Contract().Sender
	if ours == (gateway.Sender{}) {
		t.Skip("its contract states no Sender")
	}
	m := message(1)
	id := t.send(m).MessageID
	logged, err := t.Gateway.Fetch(t.ctx, id)
	require.NoError(t, err)
	require.False(t, ours.Excludes(logged.Sender), "the log shows our message as from %+v", logged.Sender)

	query := t.query(m)
	query.Sender = ours
	found, err := t.Gateway.Lookup(t.ctx, query)
	require.NoError(t, err)
	require.Equal(t, id, found.MessageID)

	// A lookup for another sender's notice with the same words must not find our message.
	query.Key, query.Sender = gateway.Key("another-brand"), gateway.Sender{From: "Another", Service: "another"}
	if query.Sender.Excludes(logged.Sender) {
		_, err = t.Gateway.Lookup(t.ctx, query)
		require.ErrorIs(t, err, gateway.ErrNotFound)
	}
}

func tellsParcelsApartByLink(t *trial) {
	m := message(1)
	id := t.send(m).MessageID
	found, err := t.Gateway.Lookup(t.ctx, t.query(m))
	require.NoError(t, err)
	if found.MatchedAt.IsZero() {
		t.Skip("its lookups state no MatchedAt")
	}
	logged, err := t.Gateway.Fetch(t.ctx, id)
	require.NoError(t, err)
	require.WithinDuration(t, logged.CreatedAt, found.MatchedAt, 0)

	other := m
	other.Key, other.Text = gateway.Key("second-parcel"), strings.Replace(m.Text, "shop.example/", "shop.example/second", 1)
	require.False(t, logged.Matches(other.Key, other.Text))
	_, err = t.Gateway.Lookup(t.ctx, t.query(other))
	require.True(t, errors.Is(err, gateway.ErrNotFound) || errors.Is(err, gateway.ErrInconclusive), "got %v", err)
}

func suppliesControls(t *trial) {
	lister, ok := t.Gateway.(gateway.RecentLister)
	if !ok {
		t.Skip("it is no RecentLister")
	}
	sent := []string{t.send(message(1)).MessageID, t.send(message(2)).MessageID}
	recent, err := lister.Recent(t.ctx, t.started.Add(-time.Second))
	require.NoError(t, err)
	require.NotEmpty(t, recent)
	for i, logged := range recent {
		id := logged.Receipt.MessageID
		require.Contains(t, sent, id)
		require.False(t, logged.CreatedAt.After(recent[max(i-1, 0)].CreatedAt), "the newest must come first")

		// A control may be another app's, so its key, text and sender are not ours.
		control := gateway.Query{To: logged.To, MessageID: id, Sender: gateway.Sender{From: "Another"}}
		found, err := t.Gateway.Lookup(t.ctx, control)
		require.NoError(t, err)
		require.Equal(t, id, found.MessageID)

		control.To = message(3).To
		_, err = t.Gateway.Lookup(t.ctx, control)
		require.ErrorIs(t, err, gateway.ErrNotFound, "a control must be found in its recipient's list, not fetched")
	}

	recent, err = lister.Recent(t.ctx, t.started.Add(time.Hour))
	require.NoError(t, err)
	require.Empty(t, recent)
	t.FailReads()
	_, err = lister.Recent(t.ctx, t.started)
	t.requireFailure(err)
}

func identifies(t *trial) {
	identifier, ok := t.Gateway.(gateway.Identifier)
	if !ok {
		t.Skip("it is no Identifier")
	}
	before := t.Gateway.Contract()
	require.NoError(t, identifier.Identify(t.ctx))
	after := t.Gateway.Contract()
	require.NotEmpty(t, after.Workspace)
	before.Workspace = after.Workspace
	require.Equal(t, before, after, "only the workspace may change")

	t.FailReads()
	require.NoError(t, identifier.Identify(t.ctx), "a known workspace needs no request")
	require.Zero(t, t.Posts())
}

func readsLogByThePage(t *trial) {
	reader, ok := t.Gateway.(gateway.LogReader)
	if !ok {
		t.Skip("it is no LogReader")
	}
	var sent, listed []string
	for n := range 3 {
		sent = append(sent, t.send(message(n)).MessageID)
	}
	requests := 0
	read := gateway.LogRead{Since: t.started, Whole: true, Retry: func(ctx context.Context, request func(context.Context) error) error {
		requests++
		// A page that is requested twice must still be visited once.
		return errors.Join(request(ctx), request(ctx))
	}}
	complete, err := reader.ReadLog(t.ctx, read, func(logged gateway.Logged) error {
		listed = append(listed, logged.Receipt.MessageID)
		return nil
	})
	require.NoError(t, err)
	require.True(t, complete)
	require.NotZero(t, requests, "each page must be read through Retry")
	require.ElementsMatch(t, sent, listed)
}
