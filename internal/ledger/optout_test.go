package ledger_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

const customer = "+12025550142"

// reply is one that came by webhook.
func reply(id, from, text string) ledger.Heard {
	audience := routing.Audience{Routes: []string{"default"}, Brands: []string{"default"}}
	return ledger.Heard{Reply: gateway.Reply{MessageID: id, From: from, Text: text}, Audience: audience}
}

func logged(heard ledger.Heard, at time.Time, place int) ledger.Heard {
	heard.ReceivedAt, heard.LogPlace = at, place
	return heard
}

func (b store) hear(replies ...ledger.Heard) {
	b.t.Helper()
	require.NoError(b.t, b.Hear(b.t.Context(), replies...))
}

func (b store) optedOut(number string) bool {
	b.t.Helper()
	found, err := b.OptOuts(b.t.Context(), number, "default")
	require.NoError(b.t, err)
	return len(found) > 0
}

func TestStopAndStartAreOrdered(t *testing.T) {
	b := newStore(t)
	second := time.Now().Truncate(time.Second)
	earlier := second.Add(-time.Minute)
	type step func(id, from string)
	push := func(text string) step { return func(id, from string) { b.hear(reply(id+text, from, text)) } }
	read := func(text string, at time.Time, place int) step {
		return func(id, from string) { b.hear(logged(reply(id+text, from, text), at, place)) }
	}
	add := func(_, from string) {
		_, err := b.AddOptOut(t.Context(), from, "default", "admin")
		require.NoError(t, err)
	}
	lift := func(_, from string) {
		lifted, err := b.LiftOptOut(t.Context(), from, "default", "admin")
		require.NoError(t, err)
		require.True(t, lifted)
	}
	for i, test := range []struct {
		name  string
		steps []step
		out   bool
	}{
		{"by arrival", []step{push("STOP"), push("START")}, false},
		{"a repeated old STOP", []step{push("STOP"), push("START"), push("STOP")}, false},
		{"a new STOP", []step{push("STOP"), push("START"), push("stop")}, true},
		{"an old STOP from the log", []step{push("START"), read("STOP", earlier, 0)}, false},
		{"an old START from the log", []step{push("STOP"), read("START", earlier, 0)}, true},
		{"the log puts STOP last", []step{push("STOP"), push("START"), read("START", earlier, 0), read("STOP", second, 0)}, true},
		{"the log puts START last", []step{push("START"), push("STOP"), read("STOP", earlier, 0), read("START", second, 0)}, false},
		{"a tie goes by arrival", []step{push("START"), push("STOP"), read("STOP", second, 0), read("START", second, 1)}, true},
		{"or by the log, if one was lost", []step{push("START"), read("STOP", second, 0), read("START", second, 1)}, false},
		{"START lifts an operator's", []step{add, push("START")}, false},
		{"but not an old START", []step{add, push("START"), read("START", earlier, 0)}, true},
		{"the log undoes no lift", []step{push("STOP"), lift, read("STOP", second.Add(time.Minute), 0)}, false},
		{"nor a STOP after a lift", []step{add, lift, push("STOP"), read("STOP", earlier, 0)}, true},
		{"added again", []step{add, lift, add}, true},
	} {
		from := fmt.Sprint("+120255501", 10+i)
		for _, step := range test.steps {
			step(test.name, from)
		}
		require.Equal(t, test.out, b.optedOut(from), test.name)
	}
}

func TestStopFailsAnAttemptThatWasAboutToBegin(t *testing.T) {
	b := newStore(t)
	b.offer("a", "shipped")
	read, err := b.Load(t.Context(), "a")
	require.NoError(t, err)

	b.hear(reply("SM1", customer, "STOP"))

	_, err = read.Begin(unkeyed, read.JobID, true)
	require.NoError(t, err)
	require.ErrorIs(t, b.Save(t.Context(), read), ledger.ErrStale)
	closed, err := b.Load(t.Context(), "a")
	require.NoError(t, err)
	require.Equal(t, notice.OptedOut, closed.Reason)
}

func TestStopFailsAnAttemptThatWaitsForItsLockedRow(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	b.offer("a", "shipped")
	read, err := b.Load(ctx, "a")
	require.NoError(t, err)
	_, err = read.Begin(unkeyed, read.JobID, true)
	require.NoError(t, err)
	lock, err := b.Pool().Begin(ctx)
	require.NoError(t, err)
	_, err = lock.Exec(ctx, `SELECT FROM sendonce.notice FOR UPDATE`)
	require.NoError(t, err)
	b.hear(reply("SM1", customer, "STOP"))

	var saving errgroup.Group
	statements := b.Pool().Stat().AcquireCount()
	saving.Go(func() error { return b.Save(ctx, read) })
	// A second statement shows that the write has met the lock.
	require.Eventually(t, func() bool { return b.Pool().Stat().AcquireCount() >= statements+2 }, time.Minute, time.Millisecond)
	require.NoError(t, lock.Rollback(ctx))
	require.ErrorIs(t, saving.Wait(), ledger.ErrStale)
}

func TestATextFromBeforeARefusalDoesNotLiftIt(t *testing.T) {
	b := newStore(t)
	b.offer("earlier", "one")
	b.offer("refused", "two")
	b.fail("earlier", b.begin("earlier", keyed), unknown)
	b.fail("refused", b.begin("refused", keyed), &gateway.Error{Class: gateway.Rejected, OptedOut: true})

	// The gateway answers a repeated key with the message that the first post made.
	require.True(t, b.begin("earlier", keyed).Posts)
	require.NoError(t, b.adopt("earlier", "SM1", notice.Delivered))
	delivered, err := b.Load(t.Context(), "earlier")
	require.NoError(t, err)
	require.NoError(t, b.LiftRefusal(t.Context(), delivered))
	require.True(t, b.optedOut(customer))
}

func TestOnePhoneHasOneOptOut(t *testing.T) {
	b := newStore(t)
	for said, stored := range map[string]string{
		"+5215555550142": "+525555550142", "+541155550142": "+5491155550142", "+551185550142": "+5511985550142", "+447700900123": "+4407700900123",
	} {
		b.hear(reply(said, said, "STOP"))
		require.True(t, b.optedOut(stored), stored)
	}
	among, err := b.OptedOutAmong(t.Context(), []string{"+525555550142", "+525555550143", "+442077009001"})
	require.NoError(t, err)
	require.Equal(t, []string{"+525555550142"}, among)
}

func TestLostKeyLiftsNothing(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	const later = "+12025550143"
	b.hear(reply("SM1", customer, "STOP"))
	b.offer("a", "shipped")
	var secret []byte
	require.NoError(t, b.Pool().QueryRow(ctx, `SELECT secret FROM sendonce.opt_out_key`).Scan(&secret))

	for _, damage := range []string{`UPDATE sendonce.opt_out_key SET secret = DEFAULT`, `DELETE FROM sendonce.opt_out_key`} {
		_, err := b.Pool().Exec(ctx, damage)
		require.NoError(t, err)
		b.hear(reply("SM2", later, "STOP"))
		require.ErrorIs(t, b.CheckOptOutKey(ctx), ledger.ErrKeyLost)
		_, err = b.OptOuts(ctx, customer)
		require.ErrorIs(t, err, ledger.ErrKeyLost)
		_, err = b.AddOptOut(ctx, later, "default", "admin")
		require.ErrorIs(t, err, ledger.ErrKeyLost)
		_, err = b.LiftOptOut(ctx, customer, "default", "admin")
		require.ErrorIs(t, err, ledger.ErrKeyLost)
		entry, err := b.Load(ctx, "a")
		require.NoError(t, err)
		require.Equal(t, lifecycle.OptOuts{lifecycle.KeyLost}, entry.OptOuts)
	}
	erased, err := b.ForgetReplies(ctx, later)
	require.NoError(t, err)
	require.Equal(t, 1, erased)

	_, err = b.Pool().Exec(ctx, `INSERT INTO sendonce.opt_out_key (secret) VALUES ($1)`, secret)
	require.NoError(t, err)
	waiting, err := b.Load(ctx, "a")
	require.NoError(t, err)
	require.Equal(t, lifecycle.OptOuts{lifecycle.KeyLost}, waiting.OptOuts, "texts wait until the STOP that came meanwhile is applied")
	require.True(t, b.optedOut(later), "a STOP that came meanwhile")
	require.True(t, b.optedOut(customer))
	var kept int
	require.NoError(t, b.Pool().QueryRow(ctx, `SELECT count(*) FROM sendonce.reply WHERE number = $1`, later).Scan(&kept))
	require.Zero(t, kept)
}

func TestImportKeepsDatesAndLaterStarts(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	lastYear := time.Now().AddDate(-1, 0, 0).Truncate(time.Second).UTC()
	b.offer("a", "shipped")
	b.hear(reply("SM1", "+12025550143", "START"), reply("SM2", "+12025550144", "STOP"))
	list := []ledger.NewOptOut{
		{Number: customer, Brand: "default", Since: lastYear}, {Number: customer, Brand: "default", Since: lastYear},
		{Number: "+12025550143", Brand: "default", Since: lastYear}, {Number: "+12025550144", Brand: "default"}, {Number: customer, Brand: "acme"},
	}
	added, err := b.ImportOptOuts(ctx, list, "admin")
	require.NoError(t, err)
	require.Equal(t, ledger.OptOutsAdded{Added: 2, Already: 2, Outdated: 1, Stopped: 1}, added)

	_, err = b.AddOptOut(ctx, customer, "default", "support")
	require.NoError(t, err)
	found, err := b.OptOuts(ctx, customer, "default")
	require.NoError(t, err)
	require.Equal(t, []ledger.OptOut{{Phone: customer, Brand: "default", Since: lastYear, Source: ledger.OptOutByImport, By: "admin"}}, found)

	_, err = b.LiftOptOut(ctx, customer, "default", "support")
	require.NoError(t, err)
	lifts, err := b.Lifts(ctx, customer)
	require.NoError(t, err)
	require.Len(t, lifts, 1)
	require.Equal(t, "support", lifts[0].By)
	counts, err := b.OptOutCounts(ctx)
	require.NoError(t, err)
	require.Equal(t, map[string]int64{"default": 1, "acme": 1}, counts)
}

func TestRepliesAreBoundedPagedAndErased(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	old := logged(reply("SM1", "+12025550143", "STOP"), time.Now().Add(-2*time.Hour), 0)
	b.hear(old)
	b.hear(reply("SM2", customer, "a\x00b\xff"+strings.Repeat("é", 5000)))
	b.hear(reply("SM3", customer, ""))

	first, err := b.Replies(ctx, ledger.ReplyFilter{Brands: []string{"default"}}, 2, "")
	require.NoError(t, err)
	require.Equal(t, "SM3", first.Replies[0].ID)
	require.Equal(t, "ab?"+strings.Repeat("é", 1597), first.Replies[1].Text)
	erased, err := b.EraseOldReplies(ctx, time.Hour, 10)
	require.NoError(t, err)
	require.Equal(t, 1, erased)
	b.hear(old)
	rest, err := b.Replies(ctx, ledger.ReplyFilter{}, 2, first.NextCursor)
	require.NoError(t, err)
	require.Len(t, rest.Replies, 1)
	require.Empty(t, rest.NextCursor+rest.Replies[0].From+rest.Replies[0].Text, "the log does not bring it back")
	require.True(t, b.optedOut("+12025550143"))
}

func TestOneReadOfASendersRepliesRunsAtATime(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	claim := func() bool {
		_, claimed, err := b.ClaimReplyReading(ctx, "sender", 0, 0)
		require.NoError(t, err)
		return claimed
	}
	require.True(t, claim())
	require.False(t, claim())
	require.NoError(t, b.EndReplyReading(ctx, "sender", ledger.ReplyReading{ReadTo: time.Now(), BegunAt: time.Now()}))
	require.True(t, claim())
	_, err := b.Pool().Exec(ctx, `UPDATE sendonce.reply_reading SET tried_at = now() - interval '1 minute'`)
	require.NoError(t, err)
	require.True(t, claim(), "after a read that died")
}

func TestAFailedReadOfRepliesIsTriedAgainSooner(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	for sender, failing := range map[string]bool{"well": false, "failing": true} {
		reading, _, err := b.ClaimReplyReading(ctx, sender, time.Hour, 0)
		require.NoError(t, err)
		reading.Failing = failing
		require.NoError(t, b.EndReplyReading(ctx, sender, reading))
		_, claimed, err := b.ClaimReplyReading(ctx, sender, time.Hour, 0)
		require.NoError(t, err)
		require.Equal(t, failing, claimed)
	}
}
