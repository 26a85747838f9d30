package scenarios_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestTheCatchUpWorksBehindPgBouncer(t *testing.T) {
	s := newForgetful(t, options{Env: env{"SENDONCE_POLL_ONLY": "true", "SENDONCE_PUBLIC_URL": ""}})
	s.Options.Env["DATABASE_URL"] = startPgBouncer(t, s.DatabaseURL)
	s.Start()
	t.Cleanup(s.Stop)
	before := s.snapshot()
	notices := servicetest.Notices(0, 20)
	s.Offer(notices[:10]...)
	s.awaitAllSent(10)

	s.rollBack(before)
	s.Offer(notices...)
	s.requireToldOnce(notices)
	require.Equal(t, home.ByAdoption, s.progress().Forgot)
}

func TestTheReadingOfAGapResumesFromItsStoredPage(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks, Simulator: simulator.Options{MaxPageSize: 5}})
	s.Offer(first)
	s.Sim.InjectHistory(50, time.Second, simulator.Message{From: simulator.OtherFrom, Body: "Hello"})
	s.restart()

	// The pages of the whole account are the catch-up's. The fourth hangs the first time.
	var mu sync.Mutex
	var pages []string
	hanging, stopped := make(chan struct{}), make(chan struct{})
	s.Sim.SetReadHook(func(read simulator.Request) simulator.ReadFault {
		if read.Operation != simulator.List || read.To != "" || read.Query.Has("From") {
			return simulator.ReadFault{}
		}
		mu.Lock()
		defer mu.Unlock()
		if pages = append(pages, read.Query.Get("PageToken")); len(pages) != 4 {
			return simulator.ReadFault{}
		}
		return simulator.ReadFault{Before: func() { close(hanging); <-stopped }}
	})
	s.Start()
	select {
	case <-hanging:
	case <-time.After(servicetest.Patience):
		require.Fail(t, "the fourth page was never asked for")
	}
	s.Stop()
	close(stopped)
	require.EqualValues(t, 15, s.progress().Messages)
	require.Zero(t, s.Sim.PostCount())

	s.Start()
	s.requireToldOnce([]notice.Notice{first})
	mu.Lock()
	defer mu.Unlock()
	require.NotEmpty(t, pages[3])
	require.Equal(t, pages[3], pages[4], "the next process asked for the page that had hung")
}

func TestAnAbsentNoticeLeavesAForgottenTextToItsResend(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.Sim.Script(first.To, simulator.Vanish())
	s.Start()
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)
	s.sendControl(first.ID)
	s.Await(first.ID, notice.NotSent)
	s.Stop()
	_, err := s.Ledger.ChangeChain(t.Context(), first.ID, func(chain *lifecycle.Chain, e *lifecycle.Entry) error {
		_, err := chain.Resend(e, lifecycle.Correction{}, "", "operator")
		return err
	})
	require.NoError(t, err)
	before := s.snapshot()
	s.Start()
	s.AwaitSent(first.ID + "~2")
	s.Stop()
	s.rollBack(before)

	// The resend's job is held back, so that the absent notice looks first.
	s.Exec(`UPDATE sendonce.river_job SET state = 'scheduled', scheduled_at = now() + interval '1 hour' WHERE kind = 'send_notice' AND finalized_at IS NULL`)
	rechecks := s.Get(first.ID).Entry.FollowUp.Done
	s.Start()
	s.Until("it has looked again", func() bool {
		record := s.Get(first.ID)
		return record.State != notice.NotSent || record.Entry.FollowUp.Done > rechecks
	})
	require.Equal(t, notice.Absent, s.Get(first.ID).Reason)
	s.Exec(`UPDATE sendonce.river_job SET state = 'available', scheduled_at = now() WHERE kind = 'send_notice' AND state = 'scheduled'`)
	require.Equal(t, s.AwaitSent(first.ID+"~2").MessageID, s.Sim.Texts(first.To)[0].ID)
	s.requireTexts(first.To, 1)
}

func TestACatchUpGetsThroughRepliesThoughAPageFailsTwice(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks, Simulator: simulator.Options{MaxPageSize: 1}})
	s.Offer(first)
	s.Reply(first.To, "Please stop texting me")
	s.Reply(servicetest.Phone(1), "Thanks")
	s.restart()
	var mu sync.Mutex
	asked := map[string]int{}
	s.Sim.SetReadHook(func(read simulator.Request) simulator.ReadFault {
		mu.Lock()
		defer mu.Unlock()
		page := read.Query.Get("PageToken")
		if read.To != simulator.From || page == "" {
			return simulator.ReadFault{}
		}
		if asked[page]++; asked[page]%3 == 0 {
			return simulator.ReadFault{}
		}
		return simulator.ReadFault{Status: http.StatusInternalServerError}
	})
	s.Start()
	s.awaitHalt("")
	require.Equal(t, notice.OptedOut, s.Await(first.ID, notice.NotSent).Reason)
	require.Empty(t, s.Logs.FilterMessageSnippet("the catch-up cannot read").All())
}
