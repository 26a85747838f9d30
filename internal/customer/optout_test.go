package customer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

const ann = "+12025550142"

var account = gateway.Contract{Name: "unkeyed", Account: "a", Sender: gateway.Sender{From: "+12025550100"}}

// reply is one that came by webhook.
func reply(id, from, text string) customer.Heard {
	return customer.Heard{Reply: gateway.Reply{MessageID: id, From: from, To: account.Sender, Text: text}}
}

func logged(heard customer.Heard, at time.Time, place int) customer.Heard {
	heard.ReceivedAt, heard.LogPlace = at, place
	return heard
}

func (b store) hear(replies ...customer.Heard) {
	b.T.Helper()
	require.NoError(b.T, b.Hear(b.T.Context(), account, replies...))
}

func (b store) optedOut(number string) bool {
	b.T.Helper()
	found, err := b.OptOuts(b.T.Context(), number, "default")
	require.NoError(b.T, err)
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
		_, err := b.AddOptOut(t.Context(), from, "admin")
		require.NoError(t, err)
	}
	lift := func(_, from string) {
		lifted, err := b.LiftOptOut(t.Context(), customer.Lift{Number: from, By: "admin"})
		require.NoError(t, err)
		require.Equal(t, []string{"default"}, lifted)
	}
	// What was stored before a clock goes back lies in its future.
	clockGoesBack := func(_, _ string) {
		require.NoError(t, b.Exec(`UPDATE sendonce.opt_out_word SET at = at + interval '1 hour', said = said + interval '1 hour', since = since + interval '1 hour'`))
	}
	for i, test := range []struct {
		name  string
		steps []step
		out   bool
	}{
		{"by arrival", []step{push("STOP"), push("START")}, false},
		{"a repeated old STOP", []step{push("STOP"), push("START"), push("STOP")}, false},
		{"a new STOP", []step{push("STOP"), push("START"), push("stop")}, true},
		{"a STOP from the log", []step{push("START"), read("STOP", earlier, 0)}, true},
		{"until the log shows that START came later", []step{push("START"), read("STOP", earlier, 0), read("START", second, 0)}, false},
		{"an old START from the log", []step{push("STOP"), read("START", earlier, 0)}, true},
		{"the log puts STOP last", []step{push("STOP"), push("START"), read("START", earlier, 0), read("STOP", second, 0)}, true},
		{"the log puts START last", []step{push("START"), push("STOP"), read("STOP", earlier, 0), read("START", second, 0)}, false},
		{"a tie goes by arrival", []step{push("START"), push("STOP"), read("STOP", second, 0), read("START", second, 1)}, true},
		{"or by the log, if one was lost", []step{push("START"), read("STOP", second, 0), read("START", second, 1)}, false},
		{"START lifts an operator's", []step{add, push("START")}, false},
		{"but not an old START", []step{add, push("START"), read("START", earlier, 0)}, true},
		{"the log undoes no lift", []step{push("STOP"), lift, read("STOP", second.Add(time.Minute), 0)}, false},
		{"nor a STOP after a lift", []step{add, lift, push("STOP"), read("STOP", earlier, 0)}, true},
		{"Yes lifts a bare STOP", []step{push("STOP"), push("Yes")}, false},
		{"but not a polite one", []step{push("STOP"), push("Stop please"), push("Yes")}, true},
		{"nor an operator's", []step{add, push("yes")}, true},
		{"a polite START lifts a polite STOP", []step{push("Stop please"), push("Start please")}, false},
		{"but not the gateway's own block", []step{push("STOP"), push("Start please")}, true},
		{"a STOP after the clock has gone back", []step{push("STOP"), push("START"), clockGoesBack, push("stop")}, true},
		{"or one from the log", []step{add, lift, clockGoesBack, read("STOP", second, 0)}, true},
		{"or an operator's", []step{add, lift, clockGoesBack, add}, true},
		{"and a START then too", []step{add, clockGoesBack, read("START", second, 0)}, false},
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
	b.Add("a", "shipped")
	read, err := b.Load(t.Context(), "a")
	require.NoError(t, err)

	b.hear(reply("SM1", ann, "STOP"))

	_, err = read.Begin(ledgertest.Unkeyed, read.JobID, true)
	require.NoError(t, err)
	require.ErrorIs(t, b.Save(t.Context(), read), ledger.ErrStale)
	closed, err := b.Load(t.Context(), "a")
	require.NoError(t, err)
	require.Equal(t, notice.OptedOut, closed.Reason)
}

func TestStopFailsAnAttemptThatWaitsForItsLockedRow(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	b.Add("a", "shipped")
	read, err := b.Load(ctx, "a")
	require.NoError(t, err)
	_, err = read.Begin(ledgertest.Unkeyed, read.JobID, true)
	require.NoError(t, err)
	lock, err := b.Pool().Begin(ctx)
	require.NoError(t, err)
	_, err = lock.Exec(ctx, `SELECT FROM sendonce.open FOR UPDATE`)
	require.NoError(t, err)
	b.hear(reply("SM1", ann, "STOP"))

	var saving errgroup.Group
	statements := b.Pool().Stat().AcquireCount()
	saving.Go(func() error { return b.Save(ctx, read) })
	// The short statement, the general one and then a read show that the write has met the lock.
	require.Eventually(t, func() bool { return b.Pool().Stat().AcquireCount() >= statements+3 }, time.Minute, time.Millisecond)
	require.NoError(t, lock.Rollback(ctx))
	require.ErrorIs(t, saving.Wait(), ledger.ErrStale)
}

func TestATextFromBeforeARefusalDoesNotLiftIt(t *testing.T) {
	b := newStore(t)
	b.Add("earlier", "one")
	b.Add("refused", "two")
	b.Fail("earlier", b.Begin("earlier", ledgertest.Keyed), ledgertest.Unknown)
	b.Fail("refused", b.Begin("refused", ledgertest.Keyed), &gateway.Error{Class: gateway.Rejected, OptedOut: true})

	// The gateway answers a repeated key with the message that the first post made.
	require.True(t, b.Begin("earlier", ledgertest.Keyed).Posts)
	require.NoError(t, b.Receive("earlier", "SM1", notice.Delivered))
	require.True(t, b.optedOut(ann))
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

func TestAStopByRCSCountsHoweverItWasStored(t *testing.T) {
	b := newStore(t)
	b.hear(reply("SM1", "rcs:"+ann, "STOP"))
	require.True(t, b.optedOut(ann))

	requireStopsASend := func(number string) {
		require.True(t, b.optedOut(number), number)
		b.AddWithAddress(number[1:], number)
		e, err := b.LoadToSend(t.Context(), number[1:])
		require.NoError(t, err)
		require.True(t, e.OptOuts.Stands(), number)
	}
	requireStopsASend(ann)
	_, err := b.AddOptOut(t.Context(), "rcs:+12025550144", "admin")
	require.NoError(t, err)
	requireStopsASend("+12025550144")

	// The last release stored the digest of the number as the gateway spelt it.
	require.NoError(t, b.Exec(`UPDATE sendonce.opt_out_key SET may_have_rcs_digests = true`))
	for stored, numbers := range map[string][]string{
		"rcs:+12025550143": {"+12025550143"}, "rcs:+5215555550142": {"+525555550142", "+5215555550142"},
		"rcs:+541155550142": {"+5491155550142"}, "rcs:+5511985550142": {"+551185550142"},
	} {
		_, err := b.AddOptOut(t.Context(), stored, "admin")
		require.NoError(t, err)
		require.NoError(t, b.Exec(`UPDATE sendonce.opt_out_word SET digest = sendonce.number_digest(`+ledger.DigestKey+`, '`+stored+`')
			WHERE seq = (SELECT max(seq) FROM sendonce.opt_out_word)`))
		for _, number := range numbers {
			requireStopsASend(number)
		}
	}
}

func TestTheKeyCannotBeLostWhileAnOptOutNeedsIt(t *testing.T) {
	b := newStore(t)
	require.NoError(t, b.Exec(`DELETE FROM sendonce.opt_out_key`))
	b.hear(reply("SM1", ann, "STOP"))
	for _, damage := range []string{`UPDATE sendonce.opt_out_key SET secret = DEFAULT`, `DELETE FROM sendonce.opt_out_key`, `TRUNCATE sendonce.opt_out_key`} {
		require.ErrorContains(t, b.Exec(damage), "foreign key")
	}
	require.NoError(t, b.CheckKey(t.Context()))
	require.True(t, b.optedOut(ann))

	require.NoError(t, b.Exec(`SET LOCAL session_replication_role = replica; UPDATE sendonce.opt_out_key SET secret = DEFAULT`))
	require.ErrorIs(t, b.CheckKey(t.Context()), customer.ErrKeyLost)
}

func TestAReplyIsLabelledWithWhatItDid(t *testing.T) {
	b := newStore(t)
	for i, step := range [][3]string{
		{"Yes"}, {"cancel my order", "", "possible_stop"}, {"STOP", "stop"}, {"Start please", "", "still_opted_out"}, {"Yes", "start"}, {"START", "start"},
	} {
		b.hear(reply(fmt.Sprint("SM", i), ann, step[0]))
		stored, err := b.Reply(t.Context(), fmt.Sprint("SM", i))
		require.NoError(t, err)
		require.Equal(t, step, [3]string{stored.Text, string(stored.Keyword), string(stored.Mark)})
	}
	marked, err := b.Replies(t.Context(), customer.ReplyFilter{Mark: customer.PossibleStop}, 10, "")
	require.NoError(t, err)
	require.Len(t, marked.Replies, 1)
}

func TestARefusalIsLearntWhateverBecameOfItsNotice(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	refusal := &gateway.Error{Class: gateway.Rejected, OptedOut: true}
	b.AddWithAddress("canceled", "+12025550151")
	attempt := b.Begin("canceled", account)
	_, err := b.Cancel(ctx, "canceled", "test")
	require.NoError(t, err)
	require.Equal(t, notice.Canceled, b.Fail("canceled", attempt, refusal).Reason)
	require.True(t, b.optedOut("+12025550151"))

	b.AddWithAddress("erased", ann)
	b.Begin("erased", account)
	require.NoError(t, b.Receive("erased", "SM1", notice.Accepted))
	_, err = b.Forget(ctx, ann, "test")
	require.NoError(t, err)
	b.Apply("erased", func(e *lifecycle.Entry) {
		receipt := gateway.Receipt{MessageID: "SM1", State: notice.Undelivered, OptedOut: true, To: ann}
		require.NoError(t, e.Adopt(lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromCallback}))
	})
	history, err := b.History(ctx, ann)
	require.NoError(t, err)
	require.Equal(t, []string{"default"}, history.Standing(ann, "default").AskedRoutes)
}

func TestImportKeepsDatesAndLaterStarts(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	lastYear := time.Now().AddDate(-1, 0, 0).Truncate(time.Second).UTC()
	b.Add("a", "shipped")
	b.hear(reply("SM1", "+12025550143", "START"), reply("SM2", "+12025550144", "STOP"))
	list := []customer.NewOptOut{{Number: ann, Since: lastYear}, {Number: ann, Since: lastYear}, {Number: "+12025550143", Since: lastYear}, {Number: "+12025550144"}}
	added, err := b.ImportOptOuts(ctx, list, "admin")
	require.NoError(t, err)
	require.Equal(t, customer.OptOutsAdded{Added: 1, Already: 2, Outdated: 1, Stopped: 1}, added)
	before, err := b.History(ctx, ann)
	require.NoError(t, err)
	_, err = b.ImportOptOuts(ctx, list, "admin")
	require.NoError(t, err)
	after, err := b.History(ctx, ann)
	require.NoError(t, err)
	require.Equal(t, before, after, "a second import adds nothing")

	_, err = b.AddOptOut(ctx, ann, "support")
	require.NoError(t, err)
	found, err := b.OptOuts(ctx, ann)
	require.NoError(t, err)
	require.Equal(t, []optout.OptOut{{Phone: ann, Brand: "default", AllBrands: true, Since: lastYear, Source: optout.ByImport, By: "admin"}}, found)

	_, err = b.LiftOptOut(ctx, customer.Lift{Number: ann, By: "support", Confirmed: before.LastStop()})
	require.ErrorIs(t, err, customer.ErrNewerStop)
	_, err = b.LiftOptOut(ctx, customer.Lift{Number: ann, By: "support"})
	require.NoError(t, err)
	after, err = b.History(ctx, ann)
	require.NoError(t, err)
	require.Equal(t, "support", after.Standing(ann, "default").Lift.By)
	counts, err := b.OptOutCounts(ctx)
	require.NoError(t, err)
	require.Equal(t, map[string]int64{"default": 1}, counts)
}

func TestAnImportIsKeptBesideAnOptOutOfAnotherScope(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	_, err := b.AddOptOut(ctx, ann, "admin")
	require.NoError(t, err)
	_, err = b.ImportOptOuts(ctx, []customer.NewOptOut{{Number: ann, Brands: []string{"acme"}}}, "admin")
	require.NoError(t, err)
	_, err = b.LiftOptOut(ctx, customer.Lift{Number: ann, By: "admin"})
	require.NoError(t, err)
	found, err := b.OptOuts(ctx, ann, "acme")
	require.NoError(t, err)
	require.Len(t, found, 1)
}

func TestAStartToARetiredSenderIsNotCalledAnOptIn(t *testing.T) {
	b, moved := newStore(t), optout.SenderOf(account)
	moved.From = "+12025550101"
	require.NoError(t, b.Remember(t.Context(), optout.Uses{{Sender: moved, Brand: "default", Route: "default"}}, true))
	_, err := b.AddOptOut(t.Context(), ann, "admin")
	require.NoError(t, err)
	b.hear(reply("SM1", ann, "START"))
	stored, err := b.Reply(t.Context(), "SM1")
	require.NoError(t, err)
	require.True(t, b.optedOut(ann))
	require.Equal(t, customer.StillOptedOut, stored.Mark)
}

func TestRepliesAreBoundedPagedAndErased(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	old := logged(reply("SM1", "+12025550143", "STOP"), time.Now().Add(-2*time.Hour), 0)
	b.hear(old)
	b.hear(reply("SM2", ann, "a\x00b\xff"+strings.Repeat("é", 5000)))
	b.hear(reply("SM3", ann, ""))

	first, err := b.Replies(ctx, customer.ReplyFilter{Brands: []string{"default"}}, 2, "")
	require.NoError(t, err)
	require.Equal(t, "SM3", first.Replies[0].ID)
	require.Equal(t, "ab?"+strings.Repeat("é", 1597), first.Replies[1].Text)
	erased, err := b.EraseOldReplies(ctx, time.Hour, 10)
	require.NoError(t, err)
	require.Equal(t, 1, erased)
	b.hear(old)
	rest, err := b.Replies(ctx, customer.ReplyFilter{}, 2, first.NextCursor)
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
	require.NoError(t, b.EndReplyReading(ctx, "sender", customer.ReplyReading{ReadTo: time.Now(), BegunAt: time.Now()}))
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

func TestOptOutsAreCountedForEachBrandThatTheyHoldFor(t *testing.T) {
	b, ctx := newStore(t), t.Context()
	use := func(brand string) optout.Use {
		return optout.Use{Brand: brand, Route: brand, Sender: optout.Sender{Gateway: "unkeyed", Account: "a", From: brand}}
	}
	stop := func(number string, brands ...string) {
		_, err := b.AddOptOut(ctx, number, "support", brands...)
		require.NoError(t, err)
	}
	require.NoError(t, b.Remember(ctx, optout.Uses{use("acme")}, true))
	stop("+12025550143", "acme")
	stop("+12025550144", "acme")
	require.NoError(t, b.Remember(ctx, optout.Uses{use("apex")}, true))
	require.NoError(t, b.Remember(ctx, optout.Uses{use("apex"), use("acme")}, true))
	stop("+12025550145", "acme")
	stop("+12025550146")
	stop("+12025550147", "acme")
	stop("+12025550147", "acme")

	counts, err := b.OptOutCounts(ctx)
	require.NoError(t, err)
	require.EqualValues(t, 5, counts["acme"])
	require.EqualValues(t, 3, counts["apex"], "it inherits only those from before the rename")
}

func TestAStopThatWasForgottenHoldsForTheBrandsLaterName(t *testing.T) {
	b, ctx, said := newStore(t), t.Context(), time.Now().Add(-time.Minute)
	old := optout.Use{Sender: optout.SenderOf(account), Brand: "default", Route: "default"}
	renamed := optout.Use{Sender: old.Sender, Brand: "apex", Route: "apex"}
	renamed.From = "+12025550101"
	require.NoError(t, b.Remember(ctx, optout.Uses{renamed}, true))
	require.NoError(t, b.Remember(ctx, optout.Uses{renamed, old}, true))
	_, err := b.Ledger.Pool().Exec(ctx, `INSERT INTO sendonce.gap (mark, until, ended_at) VALUES ($1, $1::timestamptz + interval '10 seconds', now())`, said)
	require.NoError(t, err)

	const later = "+12025550143"
	b.hear(logged(reply("SM1", ann, "STOP"), said, 0), logged(reply("SM2", later, "STOP"), time.Now(), 0))
	for number, want := range map[string]int{ann: 1, later: 0} {
		found, err := b.OptOuts(ctx, number, "apex")
		require.NoError(t, err)
		require.Len(t, found, want, number)
	}
}
