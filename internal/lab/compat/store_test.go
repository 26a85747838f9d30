package compat_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

var store = flag.String("store", "", "keep the sample database under this name, for every later build to open; needs pg_dump")

// sample builds a database with notices in every state, and notes how each must end.
type sample struct {
	*servicetest.Shop
	t       *testing.T
	notices []storedNotice
}

func TestTheSampleDatabaseHoldsEveryStateAndReason(t *testing.T) {
	t.Parallel()
	env := timeless("http://127.0.0.1:1")
	env["SENDONCE_COUNTRIES"] = "US"
	s := &sample{Shop: servicetest.New(t, servicetest.Options{Env: env}), t: t}
	s.AddMailbox(mailbox.Options{})
	s.Start()
	s.addContent()
	optedOut := s.addReplies()
	s.addClosed()
	s.Stop()
	s.addOpenContent(optedOut)
	s.addOpen()

	status := s.Status()
	for state, count := range status.Counts {
		require.Positive(t, count, state)
	}
	for reason, count := range status.NotSent {
		require.Positive(t, count, reason)
	}
	if *store != "" {
		s.keep("testdata/stored/" + *store)
	}
}

func (s *sample) next(id, ends string, posts int) *notice.Notice {
	n := servicetest.Notice(len(s.notices))
	n.ID = id
	s.notices = append(s.notices, storedNotice{Offer: n, Ends: ends, Posts: posts})
	return &s.notices[len(s.notices)-1].Offer
}

func (s *sample) play(n *notice.Notice, fault simulator.Fault, until notice.State) {
	s.Sim.Script(n.To, fault)
	s.Offer(*n)
	s.Await(n.ID, until)
}

func (s *sample) addClosed() {
	absent := s.next("absent", "not_sent/absent", 0)
	s.play(absent, simulator.Vanish(), notice.Unconfirmed)

	whole := s.next("delivered", "delivered", 0)
	whole.Text, whole.OccurredAt, whole.TimeZone = "Ihr Päckchen 📦 is 'on' its\nway.", "2026-03-01T14:30:00+05:30", "Asia/Kolkata"
	whole.Parcel, whole.Priority, whole.Metadata = "parcel-1", notice.High, `{"customer":"c-17"}`
	whole.TraceParent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	s.play(whole, simulator.LoseReply(), notice.Delivered)
	s.Await("absent", notice.NotSent)

	s.play(s.next("undelivered", "undelivered", 0), simulator.Undelivered(30003), notice.Undelivered)
	s.play(s.next("rejected", "not_sent/rejected", 0), simulator.Refuse(simulator.CodeInvalidNumber), notice.NotSent)
	s.play(s.next("opted-out", "not_sent/opted_out", 0), simulator.Refuse(simulator.CodeOptedOut), notice.NotSent)
	blocked := s.next("blocked", "not_sent/blocked", 0)
	blocked.To = "+442079460958"
	s.play(blocked, simulator.Normal(), notice.NotSent)
	expired := s.next("expired", "not_sent/expired", 0)
	expired.ExpiresAt = "2020-01-01T00:00:00Z"
	s.play(expired, simulator.Normal(), notice.NotSent)

	told := s.next("told", "not_sent/told_elsewhere", 0)
	told.AlreadyTold = true
	s.play(told, simulator.Normal(), notice.NotSent)
	withdrawal := s.next("withdrawal", "not_sent/withdrawal", 0)
	*withdrawal = notice.Notice{ID: withdrawal.ID, Withdraw: true, Parcel: "parcel-2"}
	s.Offer(*withdrawal)
	s.Await(withdrawal.ID, notice.NotSent)

	erased := s.next("erased", "delivered", 0)
	s.play(erased, simulator.Normal(), notice.Delivered)
	_, err := customer.Of(s.Ledger).Forget(s.t.Context(), erased.To, "operator")
	require.NoError(s.t, err)
	s.play(s.next("accepted", "delivered", 0), simulator.DropCallbacks(), notice.Accepted)
}

func (s *sample) addOpen() {
	s.Offer(*s.next("canceled", "not_sent/canceled", 0))
	_, err := s.Ledger.Cancel(s.t.Context(), "canceled", "operator")
	require.NoError(s.t, err)

	for _, reason := range []notice.Reason{notice.Replaced, notice.TooMany} {
		s.Offer(*s.next(string(reason), "not_sent/"+string(reason), 0))
		_, err := s.Ledger.Change(s.t.Context(), string(reason), func(e *lifecycle.Entry) error {
			e.Stop(reason, "the sample needs one", "")
			return nil
		})
		require.NoError(s.t, err)
	}

	s.Offer(*s.next("due", "delivered", 1))
	later := s.next("later", "pending/send_after", 0)
	later.SendAfter = "2999-01-01T00:00:00Z"
	s.Offer(*later)
	s.next("absent~2", "delivered", 1)
	_, _, err = s.Actions().Resend(s.t.Context(), operator.Request{ID: "absent", By: "operator"}, operator.Correction{})
	require.NoError(s.t, err)

	s.offerInDoubt(s.next("died-mid-call", "delivered", 0), true, nil)
	timeout := &gateway.Error{Class: gateway.Unknown, Detail: "no answer in time"}
	s.offerInDoubt(s.next("vanished", "not_sent/absent", 0), false, timeout)
	lost := *s.next("reply-lost", "delivered", 0)
	s.offerInDoubt(&lost, true, timeout)
	twin := s.next("twin", "delivered", 1)
	twin.To, twin.Text = lost.To, lost.Text
	s.Offer(*twin)

	row, err := json.Marshal(s.next("in-outbox", "delivered", 1))
	require.NoError(s.t, err)
	s.Exec(outbox.Schema)
	_, err = s.Pool.Exec(s.t.Context(), `INSERT INTO sendonce_outbox (payload, problem) VALUES ($1, NULL), ('not JSON', 'is not JSON')`, string(row))
	require.NoError(s.t, err)
}

func (s *sample) offerInDoubt(n *notice.Notice, posted bool, failure *gateway.Error) {
	s.Offer(*n)
	s.LeaveInDoubt(*n, posted, failure)
}

// psqlOnly matches a dump's comments, blank lines and meta-commands.
var psqlOnly = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)

func (s *sample) keep(path string) {
	require.NoFileExists(s.t, path+".sql", "a stored database is never replaced")
	require.NoError(s.t, s.Sim.Wait(s.t.Context(), func() bool { return s.Sim.Messages()[s.Sim.MessageCount()-1].Status == "delivered" }))
	for i, n := range s.notices {
		if n.Offer.ID != "in-outbox" {
			s.notices[i].Read = readBack(s.t, s.Shop, n.Offer.ID)
		}
	}
	description, err := json.MarshalIndent(stored{
		Notices: s.notices, Messages: s.Sim.Messages(), Webhooks: s.Count(waitingWebhooks), Records: readRecords(s.t, s.Shop, s.notices),
	}, "", " ")
	require.NoError(s.t, err)
	// The harness's own triggers, and this host's name, are no part of the product's data.
	s.Exec(`DROP FUNCTION public.announce CASCADE; UPDATE sendonce.river_job SET attempted_by = '{sample}' WHERE attempted_by IS NOT NULL`)
	dump, err := exec.CommandContext(s.t.Context(), "pg_dump", "--inserts", "--no-owner", s.DatabaseURL).Output()
	require.NoError(s.t, err)
	require.NoError(s.t, os.WriteFile(path+".sql", psqlOnly.ReplaceAll(dump, nil), 0o600))
	require.NoError(s.t, os.WriteFile(path+".json", append(description, '\n'), 0o600))
}
