package scenarios_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestAHealthyNoticeIsDeliveredByOneJob(t *testing.T) {
	s := start(t, options{})
	s.Offer(first)

	record := s.Await(first.ID, notice.Delivered)
	job := s.awaitJob(first.ID, rivertype.JobStateCompleted)
	s.requireTexts(first.To, 1)
	text := s.Sim.Texts(first.To)[0]
	require.Equal(t, first.Text, text.Body)
	require.Equal(t, text.ID, record.MessageID)
	require.JSONEq(t, `{"notice_id": "shipped-0"}`, string(job.EncodedArgs))
	require.Empty(t, job.Output(), "a job that completes at once stores no sentence")
	require.Equal(t, 1, s.Count(`SELECT count(*) FROM sendonce.river_job WHERE kind = 'send_notice'`))
}

func TestAGatewaySlowerThanEveryAttemptSendsOneText(t *testing.T) {
	s := start(t, options{Env: noCallbacks})
	s.Sim.SetFaults(simulator.Always(simulator.AcceptLate(1500 * time.Millisecond)))
	s.Offer(first)

	s.AwaitSent(first.ID)
	s.requireTexts(first.To, 1)
	require.Len(t, s.Sim.Posts(first.To), 1)
}

func TestEachAttemptHasItsOwnDeadline(t *testing.T) {
	var mu sync.Mutex
	var deadlines []time.Time
	s := start(t, options{Wrap: aroundSend(func(send sendFunc) sendFunc {
		return func(ctx context.Context, m gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
			deadline, _ := ctx.Deadline()
			mu.Lock()
			deadlines = append(deadlines, deadline)
			mu.Unlock()
			return send(ctx, m, doubt)
		}
	})})
	s.Sim.Script(first.To, simulator.Vanish())
	s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Reply: simulator.ReplyHang} })
	s.Offer(first)

	s.Await(first.ID, notice.Unconfirmed)
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, deadlines, 3)
	require.GreaterOrEqual(t, deadlines[1].Sub(deadlines[0]), time.Second)
	require.GreaterOrEqual(t, deadlines[2].Sub(deadlines[1]), time.Second)
}

func TestAnAbortedRequestEndsUnconfirmedThenAbsent(t *testing.T) {
	s := start(t, options{})
	s.Sim.Script(first.To, simulator.AcceptUnlessAborted(time.Minute))
	s.Offer(first)

	require.Equal(t, 3, s.Await(first.ID, notice.Unconfirmed).Attempts)
	job := s.awaitJob(first.ID, rivertype.JobStateCancelled)
	require.Len(t, job.Errors, 3)
	require.Regexp(t, `^unconfirmed: .*reconciler`, job.Errors[2].Error)

	s.sendControl(first.ID)
	require.Equal(t, notice.Absent, s.Await(first.ID, notice.NotSent).Reason)
	s.requireTexts(first.To, 0)
	posts := s.Sim.Posts(first.To)
	require.Len(t, posts, 1)
	require.True(t, posts[0].Aborted)
}

func TestALostReplyIsFoundByTheNextAttempt(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_ATTEMPT_TIMEOUT": "2s"}})
	s.Sim.Script(first.To, simulator.LoseReply().And(simulator.AcceptLate(time.Second)))
	s.Offer(first)

	record := s.AwaitSent(first.ID)
	require.Equal(t, 2, record.Attempts)
	require.NotContains(t, states(record), notice.Unconfirmed)
	require.Equal(t, 2, s.awaitJob(first.ID, rivertype.JobStateCompleted).Attempt)
	s.requireTexts(first.To, 1)
	t.Logf("the receipt came %s after the offer", record.ClosedAt.Sub(record.CreatedAt))
}

func TestALastAttemptThatCannotConnectClearsNoEarlierDoubt(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"twilio", "bird"} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			s := start(t, options{Env: env{"SENDONCE_GATEWAY": name}, Wrap: aroundSend(func(send sendFunc) sendFunc {
				return func(ctx context.Context, m gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
					if calls.Add(1) == 3 {
						return gateway.Receipt{}, &gateway.Error{Class: gateway.Held, Detail: "no connection"}
					}
					return send(ctx, m, doubt)
				}
			})})
			s.Sim.SetFaults(simulator.Always(simulator.LoseReply()))
			s.failReads(http.StatusInternalServerError)
			s.Offer(first)

			require.Equal(t, 3, s.Await(first.ID, notice.Unconfirmed).Attempts)
			s.Sim.SetReadHook(nil)
			require.NotContains(t, states(s.AwaitSent(first.ID))[1:], notice.Pending)
			s.requireTexts(first.To, 1)
		})
	}
}

func TestARefusalIsTriedOnce(t *testing.T) {
	t.Parallel()
	for code, reason := range map[int]notice.Reason{simulator.CodeInvalidNumber: notice.Rejected, simulator.CodeOptedOut: notice.OptedOut} {
		t.Run(string(reason), func(t *testing.T) {
			s := start(t, options{})
			s.Sim.SetFaults(simulator.Always(simulator.Refuse(code)))
			s.Offer(first)

			require.Equal(t, reason, s.Await(first.ID, notice.NotSent).Reason)
			require.Regexp(t, `^not_sent`, s.awaitJob(first.ID, rivertype.JobStateCancelled).Errors[0].Error)
			s.requireTexts(first.To, 0)
			require.Len(t, s.Sim.Posts(first.To), 1)
		})
	}
}

func TestABugReachesTheErrorHandlerAndLeavesDoubt(t *testing.T) {
	t.Parallel()
	for name, bug := range map[string]func() error{
		"panic": func() error { panic("a bug") },
		"error": func() error { return errors.New("a bug") },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: patient(nil), ExpectErrors: true, Wrap: aroundSend(func(send sendFunc) sendFunc {
				return func(ctx context.Context, m gateway.Message, doubt *gateway.Doubt) (gateway.Receipt, error) {
					_, _ = send(ctx, m, doubt)
					return gateway.Receipt{}, bug()
				}
			})})
			s.Offer(first)

			s.awaitJob(first.ID, rivertype.JobStateCancelled)
			record := s.AwaitSent(first.ID)
			require.Equal(t, 1, record.Attempts)
			require.Contains(t, states(record), notice.Unconfirmed)
			handled := s.Logs.FilterMessage("a job failed unexpectedly").All()
			require.Len(t, handled, 1)
			require.Equal(t, first.ID, handled[0].ContextMap()["notice_id"])
			s.requireTexts(first.To, 1)
		})
	}
}

type neverRetries struct{ gateway.Gateway }

func (neverRetries) ShouldRetry(error) bool { return false }

func TestTheGatewaysPredicateDecidesWhatIsRetried(t *testing.T) {
	s := start(t, options{Wrap: func(inner gateway.Gateway) gateway.Gateway { return neverRetries{inner} }})
	s.Sim.Script(first.To, simulator.ServerError(false))
	s.Offer(first)

	require.Equal(t, 1, s.Await(first.ID, notice.Unconfirmed).Attempts)
	s.requireTexts(first.To, 0)
}

func TestTheAttemptsSettingIsTheBudget(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_ATTEMPTS": "5"}})
	s.Sim.Script(first.To, simulator.ServerError(false))
	s.Offer(first)

	require.Equal(t, 5, s.Await(first.ID, notice.Unconfirmed).Attempts)
	require.Equal(t, 5, s.awaitJob(first.ID, rivertype.JobStateCancelled).Attempt)
}

func TestThrottlingSpendsNoAttempts(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_ATTEMPTS": "1"}})
	s.Sim.Script(first.To, slices.Repeat([]simulator.Fault{simulator.Throttle()}, 4)...)
	s.Offer(first)

	s.Until("it says that it is held", func() bool { return s.Get(first.ID).Reason == notice.WaitHeld })
	require.NotContains(t, states(s.AwaitSent(first.ID)), notice.Unconfirmed)
	s.requireTexts(first.To, 1)
	posts := s.Sim.Posts(first.To)
	require.Len(t, posts, 5)
	require.GreaterOrEqual(t, posts[3].ArrivedAt.Sub(posts[2].ArrivedAt), time.Second, "the posts are spaced out")
}

func TestTheAttemptIsCommittedBeforeItsPost(t *testing.T) {
	s := start(t, options{})
	s.Sim.SetFaults(func(simulator.Request) simulator.Fault {
		assert.True(t, s.Get(first.ID).State.InDoubt(), "a post arrived that the ledger knew nothing of")
		return simulator.Normal()
	})
	s.Offer(first)
	s.AwaitSent(first.ID)
}

func TestNothingIsPostedUnlessTheBeginningCommitsInTime(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]string{"fails": `RAISE 'no'`, "is slow": `PERFORM pg_sleep(1.2)`} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{})
			s.Exec(`CREATE SEQUENCE begins;
				CREATE FUNCTION trouble() RETURNS trigger LANGUAGE plpgsql AS $$
				BEGIN IF nextval('begins') = 1 THEN ` + trouble + `; END IF; RETURN NULL; END $$;
				CREATE CONSTRAINT TRIGGER trouble AFTER UPDATE ON sendonce.open DEFERRABLE INITIALLY DEFERRED
				FOR EACH ROW WHEN (NEW.state = 'sending') EXECUTE FUNCTION trouble()`)
			s.Sim.SetFaults(func(simulator.Request) simulator.Fault {
				assert.Greater(t, s.Count(`SELECT last_value FROM begins`), 1, "the troubled attempt was posted")
				return simulator.Normal()
			})
			s.Offer(first)

			s.AwaitSent(first.ID)
			s.requireTexts(first.To, 1)
		})
	}
}

func TestIdenticalParcelsEachGetTheirOwnText(t *testing.T) {
	s := start(t, options{Env: noCallbacks})
	s.Sim.SetFaults(func(simulator.Request) simulator.Fault {
		assert.Equal(t, 1, s.Count(`SELECT count(*) FROM sendonce.entry WHERE state IN ('sending', 'unconfirmed')`), "twins are in doubt at once")
		return simulator.Reset(true)
	})
	parcels := servicetest.Notices(0, 3)
	for i := range parcels {
		parcels[i].To, parcels[i].Text = first.To, first.Text
	}
	s.Offer(parcels...)
	s.offerAgain(parcels[1])

	messages := map[string]bool{}
	for _, parcel := range parcels {
		messages[s.AwaitSent(parcel.ID).MessageID] = true
	}
	require.Len(t, messages, 3)
	s.requireTexts(first.To, 3)
}
