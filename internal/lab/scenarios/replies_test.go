package scenarios_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// The simulator obeys a bare STOP itself, as gateways do. It does not obey this one, so only sendonce can.
const politeStop = "Stop, please!"

// parcel offers the nth notice to that phone, and returns it once it is closed.
func (s *shop) parcel(n int, phone, brand string) readback.Record {
	s.t.Helper()
	one := servicetest.Notice(n)
	one.To, one.Brand = phone, brand
	s.Offer(one)
	return s.Await(one.ID, notice.Delivered, notice.Undelivered, notice.NotSent)
}

func (s *shop) inbound(reply simulator.Inbound) simulator.Message {
	s.t.Helper()
	message, err := s.Sim.Reply(reply)
	require.NoError(s.t, err)
	return message
}

func (s *shop) optOuts(phone string) []optout.OptOut {
	s.t.Helper()
	found, err := customer.Of(s.Ledger).OptOuts(s.t.Context(), phone)
	require.NoError(s.t, err)
	return found
}

func (s *shop) awaitReplies(count int) {
	s.t.Helper()
	s.Until(fmt.Sprint(count, " replies are stored"), func() bool { return s.Count(`SELECT count(*) FROM sendonce.reply`) >= count })
}

func TestStopClosesWhatWaitsAndStartOpensTheWay(t *testing.T) {
	s := newShop(t, options{})
	box := s.AddMailbox(mailbox.Options{})
	s.Start()
	s.parcel(0, first.To, "")
	s.Reply(first.To, "Leave it at the bus stop")
	require.Empty(t, s.optOuts(first.To))

	tomorrow, withEmail := servicetest.Notice(1), servicetest.Notice(2)
	tomorrow.To, tomorrow.SendAfter = first.To, notice.Time(time.Now().Add(24*time.Hour).Format(time.RFC3339))
	withEmail.To, withEmail.Email = first.To, "customer@example.com"
	s.SetPause(installation.PauseRoute, "default", true)
	s.Offer(tomorrow, withEmail)
	stop := s.inbound(simulator.Inbound{From: first.To, Body: politeStop, Repeats: 1})
	for _, id := range []string{tomorrow.ID, withEmail.ID} {
		require.Equal(t, notice.OptedOut, s.Get(id).Reason, "closed before the webhook was answered")
	}
	s.AwaitSent(withEmail.ID + "~2")
	require.Len(t, box.To(withEmail.Email), 1)
	s.SetPause(installation.PauseRoute, "default", false)

	_, err := customer.Of(s.Ledger).Forget(t.Context(), first.To, "test")
	require.NoError(t, err)
	require.Equal(t, notice.OptedOut, s.parcel(3, first.To, "").Reason)
	require.Len(t, s.Sim.Posts(first.To), 1)

	s.Reply(first.To, "start")
	status, err := s.Sim.Webhook(stop.ID)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status)
	s.Until("the log has shown both", func() bool { return s.Count(`SELECT count(logged_at) FROM sendonce.opt_out_word`) >= 1 })
	require.Equal(t, notice.Delivered, s.parcel(4, first.To, "").State)
	s.requireTexts(first.To, 2)
	require.Equal(t, 3, s.Count(`SELECT count(*) FROM sendonce.reply`))

	unsigned, err := http.Post(s.URL+"/twilio/inbound", "application/x-www-form-urlencoded",
		strings.NewReader(url.Values{"AccountSid": {simulator.AccountSID}, "MessageSid": {stop.ID}, "From": {first.To}, "Body": {"STOP"}}.Encode()))
	require.NoError(t, err)
	require.NoError(t, unsigned.Body.Close())
	require.Equal(t, http.StatusForbidden, unsigned.StatusCode)
}

func TestTheLogBringsLostRepliesAndCorrectsTheirOrder(t *testing.T) {
	for name, settings := range map[string]env{"twilio": nil, "bird": onBird} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: settings})
			lost, reversed, elsewhere := servicetest.Phone(1), servicetest.Phone(2), servicetest.Phone(3)
			s.parcel(1, lost, "")
			s.inbound(simulator.Inbound{From: elsewhere, To: "+12025550177", Body: "STOP", Lost: true})
			s.inbound(simulator.Inbound{From: reversed, Body: politeStop, At: time.Now().Add(-time.Hour)})
			s.inbound(simulator.Inbound{From: reversed, Body: "START", At: time.Now().Add(-2 * time.Hour)})
			s.inbound(simulator.Inbound{From: lost, Body: politeStop, Lost: true})
			s.Until("the log has shown all", func() bool { return s.Count(`SELECT count(logged_at) FROM sendonce.opt_out_word`) == 3 })

			require.Equal(t, notice.OptedOut, s.parcel(4, lost, "").Reason)
			require.Equal(t, notice.OptedOut, s.parcel(5, reversed, "").Reason)
			require.Equal(t, notice.Delivered, s.parcel(6, elsewhere, "").State)
			require.Len(t, s.Sim.Posts(lost), 1)
			require.Empty(t, s.Sim.Posts(reversed))
			require.Equal(t, 3, s.Count(`SELECT count(*) FROM sendonce.reply`))
		})
	}
}

func TestALongLogOfRepliesIsReadOverSeveralPasses(t *testing.T) {
	s := newShop(t, options{Env: onBird})
	const replies = 700
	bird := simulator.Inbound{Protocol: simulator.Bird, To: simulator.BirdFrom, From: first.To, Body: politeStop}
	for i := range replies {
		bird.At = time.Now().Add(time.Duration(i-replies) * time.Second)
		s.inbound(bird)
		bird.From, bird.Body = servicetest.Phone(1+i%20), "Thanks"
	}
	s.Sim.FailListOnce(4)
	s.Start()
	s.awaitReplies(replies)
	require.Less(t, s.Sim.Reads(), 20)
	require.Equal(t, notice.OptedOut, s.parcel(0, first.To, "").Reason)
}

func TestStopReachesEveryBrandOfItsSenderAndEveryRouteOfThose(t *testing.T) {
	s := newShop(t, options{})
	spare, account := s.AddAccount(), s.FirstAccount()
	s.SetFile(fmt.Sprintf("routes:\n  main: {%s}\n  twin: {%[1]s}\n  spare: {%s}\n  own: {%s}\n"+
		"brands:\n  acme: {routes: [main, spare]}\n  zenith: {routes: [twin]}\n  bolt: {routes: [own]}\n",
		account.Twilio(acmeMain), spare.Twilio(acmeSpare), account.Twilio(boltMain)))
	s.Start()
	const mexican, asTwilioWritesIt = "+525555550142", "+5215555550142"
	answered := s.parcel(0, mexican, "zenith")
	s.inbound(simulator.Inbound{From: asTwilioWritesIt, To: acmeMain, Body: politeStop})
	page, err := customer.Of(s.Ledger).Replies(t.Context(), customer.ReplyFilter{From: mexican}, 10, "")
	require.NoError(t, err)
	require.Equal(t, []string{"zenith", answered.ID}, []string{page.Replies[0].Brand, page.Replies[0].NoticeID})

	s.SetPause(installation.PauseRoute, "main", true)
	require.Equal(t, notice.OptedOut, s.parcel(1, mexican, "acme").Reason)
	require.Equal(t, notice.OptedOut, s.parcel(2, mexican, "zenith").Reason)
	require.Equal(t, notice.Delivered, s.parcel(3, mexican, "bolt").State)
	require.Zero(t, spare.PostCount())
	require.Equal(t, 2, s.Sim.PostCount())
}

func TestARefusalStopsTheOtherRoutesAndItsSenderIsStillAsked(t *testing.T) {
	s := newShop(t, options{})
	spare := s.twoBrands()
	s.Start()
	s.Sim.Script(first.To, simulator.Refuse(21610), simulator.Refuse(21610))
	require.Equal(t, notice.OptedOut, s.parcel(0, first.To, "acme").Reason)
	learnt := s.optOuts(first.To)
	require.Equal(t, []optout.OptOut{{Phone: first.To, Brand: "acme", Since: learnt[0].Since, Source: optout.ByGateway, Route: "main", Asked: true}}, learnt)

	s.SetPause(installation.PauseRoute, "main", true)
	waiting := servicetest.Notice(1)
	waiting.To, waiting.Brand = first.To, "acme"
	s.Offer(waiting)
	require.Equal(t, "spare", s.parcel(2, servicetest.Phone(2), "acme").Route)
	s.AwaitPasses(1)
	s.SetPause(installation.PauseRoute, "main", false)
	require.Equal(t, "twilio:21610", s.Await(waiting.ID, notice.NotSent).Code)
	require.Equal(t, learnt, s.optOuts(first.To))

	s.Sim.SetQueueTime(time.Hour)
	taken := branded("acme", 3, 1)[0]
	taken.To = first.To
	s.Offer(taken)
	s.Until("the receipt lifts it", func() bool { return len(s.optOuts(first.To)) == 0 })
	require.Empty(t, spare.Posts(first.To))
	require.Equal(t, notice.Accepted, s.Get(taken.ID).State)

	// A messaging service takes the post, and refuses by callback.
	other := branded("acme", 4, 1)[0]
	s.Offer(other)
	require.NoError(t, s.Sim.SetStatus(s.AwaitSent(other.ID).MessageID, "failed", 21610))
	s.Await(other.ID, notice.Undelivered)
	require.Len(t, s.optOuts(other.To), 1)
}

func TestALateRefusalStandsUntilItsSenderDeliversAText(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]env{"callbacks": nil, "polls": noCallbacks} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, options{Env: settings})
			spare := s.twoBrands()
			s.Start()
			// A messaging service takes each post, and refuses it only later.
			s.Sim.SetQueueTime(time.Hour)
			notices := branded("acme", 0, 3)
			for i := range notices {
				notices[i].To = first.To
			}
			refused, queued, waiting := notices[0], notices[1], notices[2]
			s.Offer(refused)
			require.NoError(t, s.Sim.SetStatus(s.AwaitSent(refused.ID).MessageID, "failed", simulator.CodeOptedOut))
			s.Await(refused.ID, notice.Undelivered)
			s.Offer(queued)
			s.awaitJob(queued.ID, rivertype.JobStateCompleted)

			s.SetPause(installation.PauseRoute, "main", true)
			s.Offer(waiting)
			require.Equal(t, "spare", s.parcel(3, servicetest.Phone(3), "acme").Route)
			s.AwaitPasses(1)
			require.Empty(t, spare.Posts(first.To))

			require.NoError(t, s.Sim.SetStatus(s.Get(queued.ID).MessageID, "delivered", 0))
			// By now its polls have backed off.
			s.Exec(`UPDATE lab.entry SET due_at = now() WHERE state = 'accepted'`)
			require.Equal(t, "spare", s.AwaitSent(waiting.ID).Route)
		})
	}
}

func TestStopEndsTheRepostsOfANoticeInDoubt(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_GATEWAY": "bird", "SENDONCE_ATTEMPT_TIMEOUT": "3s"}})
	s.Sim.Script(first.To, simulator.Vanish())
	s.Offer(first)
	s.AwaitPosts(first.To, 1)
	_, err := customer.Of(s.Ledger).AddOptOut(t.Context(), first.To, "test")
	require.NoError(t, err)
	require.Equal(t, notice.OptedOut, s.Await(first.ID, notice.Unconfirmed).Reason)
	s.requireTexts(first.To, 0)
	require.Len(t, s.Sim.Posts(first.To), 1)
	require.Zero(t, s.Count(`SELECT count(*) FROM sendonce.opt_out_word WHERE source = 'gateway'`))
}

func TestStagingKeepsOnlyTheStopsOfOtherPeople(t *testing.T) {
	tester, customer := servicetest.Phone(1), servicetest.Phone(2)
	s := start(t, options{Env: env{"SENDONCE_ONLY_TO": tester, "SENDONCE_PUBLIC_URL": ""}})
	s.Stop()
	s.Reply(customer, "My gate code is 4711")
	s.Reply(customer, "Stop please")
	s.Reply(tester, "Thanks")
	s.Start()
	s.Until("the replies are read", func() bool { return s.Count(`SELECT count(*) FROM sendonce.reply`) >= 2 })
	require.Equal(t, 2, s.Count(`SELECT count(*) FROM sendonce.reply`))
	require.Zero(t, s.Count(`SELECT count(*) FROM sendonce.reply r WHERE r::text LIKE '%gate code%'`))
}
