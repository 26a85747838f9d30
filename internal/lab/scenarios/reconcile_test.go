package scenarios_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// requireStaysUnconfirmed watches a notice past its settle time, with a control at hand, for longer than a lookup's backoff.
func (s *shop) requireStaysUnconfirmed(id string) {
	s.t.Helper()
	s.Await(id, notice.Unconfirmed)
	s.sendControl(id)
	s.awaitSettled(id)
	s.AwaitPasses(5)
	require.Equal(s.t, notice.Unconfirmed, s.Get(id).State)
}

func TestAMessageCreatedAfterWeGaveUpIsAdopted(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "30m"}})
	accept := make(chan struct{})
	s.Sim.Script(first.To, simulator.Fault{AcceptGate: accept})
	s.Offer(first)
	s.awaitDetail(first.ID, "the settle time has not passed")
	close(accept)

	s.AwaitSent(first.ID)
	s.requireTexts(first.To, 1)
}

func TestWithNoControlANoticeStaysUnconfirmed(t *testing.T) {
	s := start(t, options{})
	earlier := servicetest.Notice(1)
	s.Offer(earlier)
	s.AwaitSent(earlier.ID)
	s.Sim.Script(first.To, simulator.Vanish())
	s.Offer(first)

	s.awaitDetail(first.ID, "no later message")
	s.requireTexts(first.To, 0)
	require.Equal(t, notice.Unconfirmed, s.Get(first.ID).State)
}

func TestALogThatCannotBeTrustedNeverMakesAbsent(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*shop, bool){
		"lagging":  func(s *shop, on bool) { s.Sim.SetListHidden(on) },
		"redacted": func(s *shop, on bool) { s.Sim.SetRedacted(on) },
		"empty answers": func(s *shop, on bool) {
			if s.Sim.SetReadHook(nil); on {
				s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Reply: simulator.ReplyEmpty} })
			}
		},
		"failing for one number": func(s *shop, on bool) {
			s.Sim.SetReadHook(func(r simulator.Request) (fault simulator.ReadFault) {
				if on && r.To == first.To {
					fault.Status = http.StatusInternalServerError
				}
				return fault
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: noCallbacks})
			spoil(s, true)
			s.Sim.Script(first.To, simulator.Reset(true))
			s.Offer(first)
			s.requireStaysUnconfirmed(first.ID)

			spoil(s, false)
			s.AwaitSent(first.ID)
			s.requireTexts(first.To, 1)
		})
	}
}

func TestAMissJustBeforeTheLogCatchesUpIsNotAbsent(t *testing.T) {
	var catchUp atomic.Pointer[func()]
	s := start(t, options{Env: noCallbacks, Wrap: aroundLookup(func(lookup lookupFunc) lookupFunc {
		return func(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
			receipt, err := lookup(ctx, query)
			if then := catchUp.Load(); then != nil && query.To == first.To && errors.Is(err, gateway.ErrNotFound) {
				(*then)()
			}
			return receipt, err
		}
	})})
	s.Sim.SetListHidden(true)
	s.Sim.Script(first.To, simulator.Reset(true))
	s.Offer(first)
	s.Await(first.ID, notice.Unconfirmed)
	s.sendControl(first.ID)
	s.awaitSettled(first.ID)
	catchUp.Store(new(func() { s.Sim.SetListHidden(false) }))

	require.NotEqual(t, notice.NotSent, s.Await(first.ID, notice.Accepted, notice.Delivered, notice.NotSent).State)
	s.requireTexts(first.To, 1)
}

func TestAPausedLookupDoesNotTakeATwinsMessage(t *testing.T) {
	paused, resume, resumed := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var taken atomic.Bool
	s := start(t, options{
		Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_ATTEMPT_TIMEOUT": "20s"},
		Wrap: aroundLookup(func(lookup lookupFunc) lookupFunc {
			return func(ctx context.Context, query gateway.Query) (gateway.Receipt, error) {
				if taken.CompareAndSwap(false, true) {
					close(paused)
					<-resume
					defer close(resumed)
				}
				return lookup(ctx, query)
			}
		}),
	})
	reply := make(chan struct{})
	s.Sim.Script(first.To, simulator.ServerError(false), simulator.Fault{ReplyGate: reply})
	s.Offer(first)
	<-paused
	s.awaitSettled(first.ID)
	_, err := s.Actions().ResolveAbsent(t.Context(), ask(first.ID), false)
	require.NoError(t, err)

	twin := first
	twin.ID = "twin"
	s.Offer(twin)
	require.NoError(t, s.Sim.Wait(t.Context(), func() bool { return len(s.Sim.Texts(first.To)) == 1 }))
	close(resume)
	<-resumed
	s.AwaitPasses(1)
	close(reply)

	require.Equal(t, s.Sim.Texts(first.To)[0].ID, s.AwaitSent(twin.ID).MessageID)
	require.Equal(t, notice.Absent, s.Get(first.ID).Reason)
}

func TestWhereNumbersAreRewrittenTheControlIsToTheSameCountry(t *testing.T) {
	s := start(t, options{})
	mexican := notice.Notice{ID: "mx-1", To: "+525555550100", Text: "Tu pedido 1 va en camino."}
	s.Sim.Script(mexican.To, simulator.ServerError(false))
	s.Offer(mexican)
	s.requireStaysUnconfirmed(mexican.ID)

	s.Offer(notice.Notice{ID: "mx-2", To: "+525555550101", Text: "Tu pedido 2 va en camino."})
	require.Equal(t, notice.Absent, s.Await(mexican.ID, notice.NotSent).Reason)
}

func TestAfterASwitchOfGatewayANoticeInDoubtIsNeitherPostedNorAbsent(t *testing.T) {
	t.Parallel()
	for from, to := range map[string]string{"twilio": "bird", "bird": "twilio"} {
		t.Run(from+" to "+to, func(t *testing.T) {
			s := newShop(t, options{Env: env{"SENDONCE_GATEWAY": from, "SENDONCE_PUBLIC_URL": ""}})
			s.Offer(first)
			s.dieMidCall(first, true)
			s.addJobs(first.ID, 1)
			s.Options.Env["SENDONCE_GATEWAY"] = to
			s.Start()

			s.requireStaysUnconfirmed(first.ID)
			require.Contains(t, s.Get(first.ID).Detail, "another gateway account")
			require.Len(t, s.Sim.Posts(first.To), 1)
			require.Equal(t, first.ID, s.Status().OldestUnconfirmedID, "it is what pages")
		})
	}
}

func TestLookupsAreBoundedAndBackOffWhenThrottled(t *testing.T) {
	const backlog = 200
	s := newShop(t, options{Env: noCallbacks})
	notices := servicetest.Notices(0, backlog)
	s.Offer(notices...)
	for _, n := range notices {
		s.dieMidCall(n, true)
	}
	s.Exec(`UPDATE lab.entry SET state = 'unconfirmed', due_at = now(), attempt = NULL`)

	var mu sync.Mutex
	var reading, most int
	var throttling atomic.Bool
	throttling.Store(true)
	s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault {
		if throttling.Load() {
			return simulator.ReadFault{Status: http.StatusTooManyRequests, RetryAfter: 2 * time.Second}
		}
		count := func(by int) {
			mu.Lock()
			defer mu.Unlock()
			reading += by
			most = max(most, reading)
		}
		count(1)
		return simulator.ReadFault{Delay: 20 * time.Millisecond, After: func() { count(-1) }}
	})
	s.Start()
	s.AwaitPasses(3)
	require.Less(t, s.Sim.Reads(), backlog, "throttled lookups went on at full speed")

	throttling.Store(false)
	s.awaitAllSent(backlog)
	mu.Lock()
	defer mu.Unlock()
	require.LessOrEqual(t, most, 32)
}
