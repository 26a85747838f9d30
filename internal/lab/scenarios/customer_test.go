package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// toOnePhone returns notices with those texts, a minute apart in that order.
func toOnePhone(texts ...string) (notices []notice.Notice) {
	for i, text := range texts {
		notices = append(notices, notice.Notice{ID: fmt.Sprint("note-", i), To: first.To, Text: text, OccurredAt: minutesAgo(len(texts) - i)})
	}
	return notices
}

func minutesAgo(minutes int) notice.Time {
	return notice.Time(time.Now().Add(-time.Duration(minutes) * time.Minute).Format(time.RFC3339))
}

func numbered(count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprint("Update ", i, "."))
	}
	return texts
}

func (s *shop) awaitClosed() {
	s.t.Helper()
	s.Until("no notice is open", func() bool { return s.Count(`SELECT count(*) FROM sendonce.open`) == 0 })
}

func TestAFloodOfOneTextStopsAtTheLimitOnAnyNumberOfReplicas(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.AddReplica()
	flood := toOnePhone(slices.Repeat([]string{"Your order has shipped."}, 50)...)
	for i := range flood {
		flood[i].Priority = "high" // So that no line makes them take turns.
	}
	s.Offer(flood...)
	s.awaitClosed()
	require.Len(t, s.Sim.Texts(first.To), 3)
	require.EqualValues(t, 47, s.Status().NotSent[notice.TooMany])

	stopped, err := readback.Of(s.Ledger).List(t.Context(), readback.Filter{Reason: notice.TooMany}, 1, "")
	require.NoError(t, err)
	_, err = s.Ledger.ChangeChain(t.Context(), stopped.Notices[0].ID, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{}, "", "operator")
		return err
	})
	require.NoError(t, err)
	otherParcel := flood[0]
	otherParcel.ID, otherParcel.Parcel = "other-parcel", "2"
	s.Offer(otherParcel)
	s.awaitClosed()
	require.Len(t, s.Sim.Texts(first.To), 5, "a resend by hand and another parcel pass")

	s.Exec(`UPDATE sendonce.counted SET at = at - interval '24 hours'`)
	nextDay := flood[0]
	nextDay.ID = "next-day"
	s.Offer(nextDay)
	s.AwaitSent(nextDay.ID)
}

func TestOnePhoneHasOneCountUnderEverySpellingAndARefusalIsNotInIt(t *testing.T) {
	s := start(t, options{Env: patient(env{"SENDONCE_CUSTOMER_LIMIT": "2"})})
	notices := toOnePhone(numbered(4)...)
	for i := range notices {
		notices[i].To = []string{"+5491123456789", "+541123456789"}[i%2]
	}
	s.Sim.Script(notices[0].To, simulator.Refuse(21617))
	s.Offer(notices...)
	s.awaitClosed()
	require.Equal(t, notice.Rejected, s.Get("note-0").Reason)
	require.Equal(t, notice.TooMany, s.Get("note-3").Reason)
	require.Equal(t, 2, s.Sim.MessageCount())

	_, err := customer.Of(s.Ledger).Forget(t.Context(), notices[0].To, "operator")
	require.NoError(t, err)
	require.Zero(t, s.Count(`SELECT count(*) FROM sendonce.counted`))
}

func TestAPhoneGetsItsTextsInOrderAndWaitsForNoneThatCannotGo(t *testing.T) {
	s := newShop(t, options{Env: patient(nil)})
	texts := numbered(7)
	notices := toOnePhone(texts...)
	notices[0].SendAfter = minutesAgo(-60)
	s.Sim.Script(first.To, simulator.Throttle())
	slices.Reverse(notices)
	s.Offer(notices...)
	s.Start()
	s.AddReplica()
	s.awaitAllSent(6)
	require.Equal(t, texts[1:], s.SentTo(first.To))
}

func TestAnUrgentNoticePassesTheBacklogAndItsLine(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_RATE": "10"}})
	backlog := servicetest.Notices(0, 1000)
	s.Offer(backlog...)
	s.AwaitPosts(first.To, 1)
	urgent := notice.Notice{ID: "urgent", To: backlog[999].To, Text: "Your driver is outside.", Priority: "high"}
	s.Offer(urgent)
	before := s.Sim.MessageCount()
	s.AwaitSent(urgent.ID)
	place := slices.IndexFunc(s.Sim.Messages(), func(m simulator.Message) bool { return m.Body == urgent.Text })
	require.Less(t, place-before, 200, "it waited for the backlog")
}

func aboutOneParcel(texts ...string) []notice.Notice {
	notices := toOnePhone(texts...)
	for i := range notices {
		notices[i].Parcel = "1042-1"
	}
	return notices
}

func TestOnlyTheLatestOfAParcelsWaitingNoticesGoes(t *testing.T) {
	s := newShop(t, options{Env: patient(nil)})
	story := aboutOneParcel("Shipped.", "Out for delivery.", "Delivered.")
	story[0].SendAfter = minutesAgo(-60)
	s.Offer(story[2], story[0], story[1])
	s.Start()
	s.awaitClosed()
	require.Equal(t, []string{"Delivered."}, s.SentTo(first.To))
	require.EqualValues(t, 2, s.Status().NotSent[notice.Replaced])
	require.Empty(t, s.Status().Untold)
}

func TestAnEarlierNoticeGoesAfterAllIfTheLaterOneIsRefused(t *testing.T) {
	s := newShop(t, options{Env: patient(nil)})
	s.Sim.Script(first.To, simulator.Refuse(21617))
	s.Offer(aboutOneParcel("Shipped.", "Out for delivery.")...)
	s.Start()
	s.awaitClosed()
	require.Equal(t, []string{"Shipped."}, s.SentTo(first.To))
}

func TestAnOvertakenTextThatFailsGetsNoMail(t *testing.T) {
	s := newShop(t, options{Simulator: simulator.Options{DeliverAfter: time.Hour}})
	s.AddMailbox(mailbox.Options{})
	s.Start()
	story := aboutOneParcel("Shipped.", "Delivered.")
	story[0].Email = "ann@home.example"
	s.Offer(story[0])
	shipped := s.AwaitSent(story[0].ID)
	s.Offer(story[1])
	s.AwaitSent(story[1].ID)
	_, err := s.Sim.Callback(shipped.MessageID, "undelivered", 30003)
	require.NoError(t, err)
	require.Empty(t, s.Await(shipped.ID, notice.Undelivered).ResentAs)
}

func TestTheMailThatFollowsAScheduledTextIsNoResendByHand(t *testing.T) {
	s := newShop(t, options{})
	s.AddMailbox(mailbox.Options{})
	s.Start()
	story := aboutOneParcel("Shipped.", "Delivered.")
	story[0].Email, story[0].SendAfter = "ann@home.example", minutesAgo(-60)
	s.Offer(story[0])
	_, err := customer.Of(s.Ledger).AddOptOut(t.Context(), story[0].To, "test")
	require.NoError(t, err)
	mail := s.Await(story[0].ID, notice.NotSent).ResentAs
	require.False(t, s.Get(mail).Entry.ResentByHand)

	s.Offer(story[1])
	s.Await(story[1].ID, notice.NotSent)
	resent, err := s.Ledger.ChangeChain(t.Context(), story[1].ID, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{}, "", "operator")
		return err
	})
	require.NoError(t, err)
	require.True(t, s.Get(resent.ResentAs).Entry.ResentByHand)
}

func TestAWithdrawalCancelsItsParcelWheneverThatIsOffered(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	story := aboutOneParcel("Shipped.", "Shipped, said late.", "Shipped anew.")
	story[0].SendAfter, story[1].OccurredAt, story[2].OccurredAt = minutesAgo(-60), "", minutesAgo(0)
	s.Offer(story[0], notice.Notice{ID: "withdrawn", Parcel: "1042-1", Withdraw: true, OccurredAt: minutesAgo(1)})
	require.Contains(t, s.Await(story[0].ID, notice.NotSent).Detail, "withdrawn")
	s.Offer(story[1])
	require.Equal(t, notice.Canceled, s.Await(story[1].ID, notice.NotSent).Reason)
	s.Offer(story[2])
	s.awaitClosed()
	require.Equal(t, []string{"Shipped anew."}, s.SentTo(first.To))
}

func TestAnEditMendsTheTextsThatWaitAndABrokenOneLeavesTheLastGood(t *testing.T) {
	folder := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".liquid"), []byte(text), 0o600))
	}
	write("mended", "Shpipped.")
	write("broken", "Good.")
	s := start(t, options{Env: env{"SENDONCE_TEMPLATES": folder}, ExpectErrors: true})
	s.SetPaused(true)
	s.Offer(notice.Notice{ID: "mended", To: first.To, Template: "mended"}, notice.Notice{ID: "broken", To: first.To, Template: "broken"})
	s.Until("both have a text", func() bool { return s.Count(`SELECT count(body) FROM sendonce.notice`) == 2 })
	s.Stop()
	write("mended", "Shipped.")
	write("broken", "{% if")
	s.SetPaused(false)
	s.Start()
	s.awaitClosed()
	require.Equal(t, []string{"Shipped.", "Good."}, s.SentTo(first.To))
	require.Equal(t, "Shipped.", s.Get("mended").Text)
}
