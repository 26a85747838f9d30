package gatewaytest

import (
	"bytes"
	"io"
	"net/http/httptest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
)

func (t *trial) needReplies() {
	t.Helper()
	if t.Reply == nil {
		t.Skip("its harness has no Reply")
	}
}

// neverTakesAReplyForOurs has a customer send our own words back.
func neverTakesAReplyForOurs(t *trial) {
	t.needReplies()
	m := message(1)
	id := t.Reply(m.To, m.Text)

	_, err := t.Gateway.Lookup(t.ctx, t.query(m))
	require.ErrorIs(t, err, gateway.ErrNotFound)
	_, err = t.Gateway.Fetch(t.ctx, id)
	require.ErrorIs(t, err, gateway.ErrNotFound)
	require.NoError(t, t.Gateway.Log(t.ctx, t.started, func(gateway.Logged) error {
		t.Error("Log visited a reply")
		return nil
	}))
	if lister, ok := t.Gateway.(gateway.RecentLister); ok {
		recent, err := lister.Recent(t.ctx, t.started.Add(-time.Second))
		require.NoError(t, err)
		require.Empty(t, recent, "a reply is no control")
	}
	if pager, ok := t.Gateway.(gateway.LogPager); ok {
		require.Empty(t, readPages(t, logPages(pager, ""), t.started))
	}
}

func listsReplies(t *trial) {
	lister, ok := t.Gateway.(gateway.ReplyLister)
	if !ok {
		t.Skip("it is no ReplyLister")
	}
	t.needReplies()
	written := map[string]gateway.Message{}
	for n := range 5 {
		m := message(n)
		t.send(m)
		written[t.Reply(m.To, m.Text)] = m
	}
	for _, reply := range readPages(t, lister.ReplyPage, t.started) {
		require.Contains(t, written, reply.MessageID, "only replies may be listed, and each once")
		t.requireReply(written[reply.MessageID], reply)
		require.WithinDuration(t, t.started, reply.ReceivedAt, patience)
		delete(written, reply.MessageID)
	}
	require.Empty(t, written, "replies that were not listed")
	require.Empty(t, readPages(t, lister.ReplyPage, t.started.Add(time.Hour)))

	t.FailReads()
	_, _, err := lister.ReplyPage(t.ctx, t.started, "")
	t.requireFailure(err)
}

func readsSignedReplies(t *trial) {
	reader, ok := t.Gateway.(gateway.ReplyReader)
	if !ok || t.ReplyWebhook == nil {
		t.Skip("it is no ReplyReader, or its harness has no ReplyWebhook")
	}
	t.needReplies()
	m := message(1)
	id := t.Reply(m.To, m.Text)
	reply, err := reader.ReadReply(t.ReplyWebhook(id))
	require.NoError(t, err)
	require.Equal(t, id, reply.MessageID)
	t.requireReply(m, reply)

	altered := t.ReplyWebhook(id)
	body, err := io.ReadAll(altered.Body)
	require.NoError(t, err)
	altered.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(textMark), []byte("Nougat"))))
	_, err = reader.ReadReply(altered)
	require.ErrorIs(t, err, gateway.ErrBadSignature)

	answer := httptest.NewRecorder()
	reader.AcknowledgeReply(answer)
	require.Equal(t, 2, answer.Code/100)
	require.Zero(t, t.Posts(), "a reply gets no answer")
}

// requireReply checks a reply in which the recipient of m sent its text back.
func (t *trial) requireReply(m gateway.Message, reply gateway.Reply) {
	t.Helper()
	require.Equal(t, m.To, reply.From)
	require.Equal(t, m.Text, reply.Text)
	require.True(t, t.Gateway.Contract().Sender.Receives(reply), "the reply is to %+v", reply.To)
}
