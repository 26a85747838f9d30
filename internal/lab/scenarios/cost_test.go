package scenarios_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

var protocols = map[string]simulator.Protocol{"twilio": simulator.Twilio, "bird": simulator.Bird}

func withoutCallbacks(gatewayName string) env {
	return env{"SENDONCE_GATEWAY": gatewayName, "SENDONCE_PUBLIC_URL": ""}
}

// total is the report's one row.
func (s *shop) total() ledger.ReportRow {
	report, err := s.Ledger.Report(s.t.Context(), ledger.ReportQuery{})
	require.NoError(s.t, err)
	if len(report.Rows) == 0 {
		return ledger.ReportRow{}
	}
	require.Len(s.t, report.Rows, 1)
	return report.Rows[0]
}

func (s *shop) awaitPriced(count int) {
	s.t.Helper()
	s.Until(fmt.Sprint(count, " are priced"), func() bool { total := s.total(); return total.Notices == int64(count) && total.Unpriced == 0 })
}

// countOutcomeReads counts the reads of the messages that were sent. A read for which fail returns a status fails with it.
func (s *shop) countOutcomeReads(fail func(simulator.Request) int) *atomic.Int64 {
	var reads atomic.Int64
	s.Sim.SetReadHook(func(read simulator.Request) (fault simulator.ReadFault) {
		if read.Operation != simulator.Workspace && read.To != simulator.From && read.Query.Get("direction") != "inbound" {
			if reads.Add(1); fail != nil {
				fault.Status = fail(read)
			}
		}
		return fault
	})
	return &reads
}

// leaveAllUnconfirmed posts the notices, or not, and loses the answers. The service must not have started.
func (s *shop) leaveAllUnconfirmed(posted bool, notices ...notice.Notice) {
	s.Offer(notices...)
	for _, n := range notices {
		s.LeaveInDoubt(n, posted, &gateway.Error{Class: gateway.Unexpected})
	}
}

func TestAPriceComesLate(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]env{"with callbacks": nil, "without": noCallbacks, "on Bird": onBird} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{Env: settings})
			reads := s.countOutcomeReads(nil)
			s.Sim.SetPricesHidden(true)
			long, failing := servicetest.Notice(0), servicetest.Notice(1)
			long.Text += strings.Repeat(".", 160)
			s.Sim.Script(failing.To, simulator.Fault{FinalStatus: "undelivered", ErrorCode: 30003})
			s.Offer(long, failing)
			s.Await(failing.ID, notice.Undelivered)
			require.Empty(t, s.Await(long.ID, notice.Delivered).Price)
			require.Equal(t, ledger.ReportRow{Notices: 2, Delivered: 1, Undelivered: 1, Segments: 3, Unpriced: 2}, s.total())

			s.Sim.SetPricesHidden(false)
			s.Exec(`UPDATE sendonce.notice SET due_at = now() WHERE due_at IS NOT NULL`)
			s.awaitPriced(2)
			require.Equal(t, ledger.ReportRow{Notices: 2, Delivered: 1, Undelivered: 1, Segments: 3, Price: "0.0237", Currency: "USD"}, s.total())
			require.Regexp(t, `^0\.01580*$`, s.Get(long.ID).Price)
			require.Zero(t, s.Count(`SELECT count(due_at) FROM sendonce.notice`), "nothing is left to ask for")
			require.LessOrEqual(t, reads.Load(), int64(4))
		})
	}
}

func TestAGatewayThatKnowsNoPricesIsNotAskedForThem(t *testing.T) {
	s := start(t, options{Wrap: aroundSend(func(send sendFunc) sendFunc { return send })})
	reads := s.countOutcomeReads(nil)
	s.Sim.SetPricesHidden(true)
	s.Offer(first)
	s.Await(first.ID, notice.Delivered)
	before := reads.Load()
	s.Exec(`UPDATE sendonce.notice SET due_at = now() WHERE due_at IS NOT NULL`)
	s.Until("it is due no more", func() bool { return s.Count(`SELECT count(due_at) FROM sendonce.notice`) == 0 })
	require.Equal(t, before, reads.Load())
}

func TestOutcomesAndPricesTakeOneReadForTwentyNotices(t *testing.T) {
	const count = 3000
	t.Parallel()
	for name := range protocols {
		t.Run(name, func(t *testing.T) {
			settings := withoutCallbacks(name)
			settings["SENDONCE_CONCURRENCY"], settings["SENDONCE_ATTEMPT_TIMEOUT"] = "100", "20s"
			// The prices come after the first poll, so they take reads of their own.
			s := start(t, options{Env: settings, Simulator: simulator.Options{PriceDelay: 6 * time.Second}})
			s.Offer(servicetest.Notices(0, count)...)
			for total := s.total(); total.Delivered < count || total.Unpriced > 0; total = s.total() {
				require.LessOrEqual(t, s.Sim.Reads(), count/20, "with %+v", total)
				s.AwaitPasses(1)
			}
			require.Equal(t, ledger.ReportRow{Notices: count, Delivered: count, Segments: count, Price: "23.7", Currency: "USD"}, s.total())
			t.Logf("%d reads", s.Sim.Reads())
			require.LessOrEqual(t, s.Sim.Reads(), count/20)
		})
	}
}

func TestASmallShopOnABusyAccountPaysOneReadForEachNotice(t *testing.T) {
	t.Parallel()
	for name, protocol := range protocols {
		// A page is tried once for twenty notices, and never for fewer.
		for count, mayWaste := range map[int]int{10: 0, 40: 1} {
			t.Run(fmt.Sprint(name, " ", count), func(t *testing.T) {
				s := newShop(t, options{Env: withoutCallbacks(name)})
				s.Start()
				s.Offer(servicetest.Notices(0, count)...)
				s.awaitAllSent(count)
				s.Stop()
				for range 12000 {
					s.Sim.Inject(simulator.Message{Protocol: protocol, To: "+13035550100", Body: "Your code is 1234."})
				}
				polled := int(s.total().Delivered)
				reads := s.countOutcomeReads(nil)
				s.Start()
				s.awaitPriced(count)
				s.AwaitPasses(1)
				require.LessOrEqual(t, int(reads.Load()), count-polled+mayWaste)
			})
		}
	}
}

func TestOutcomesAreFetchedWhereTheListFailsOrLacksThem(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"fails", "lags"} {
		t.Run(trouble, func(t *testing.T) {
			s := start(t, options{Env: noCallbacks})
			s.Sim.SetListHidden(trouble == "lags")
			s.countOutcomeReads(func(read simulator.Request) int {
				if trouble == "fails" && read.Query.Has("PageSize") {
					return http.StatusInternalServerError
				}
				return 0
			})
			s.Offer(servicetest.Notices(0, 200)...)
			s.awaitPriced(200)
			require.EqualValues(t, 200, s.total().Delivered)
		})
	}
}

func TestManyNoticesInDoubtAreMatchedByThePage(t *testing.T) {
	const count = 60
	t.Parallel()
	for name := range protocols {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, options{Env: withoutCallbacks(name), Simulator: simulator.Options{MaxPageSize: 25}})
			notices := servicetest.Notices(0, count)
			s.leaveAllUnconfirmed(true, notices...)
			reads := s.countOutcomeReads(nil)
			s.Start()
			s.awaitAllSent(count)
			require.LessOrEqual(t, reads.Load(), int64(count/5))
			for _, n := range notices {
				texts := s.Sim.Texts(n.To)
				require.Len(t, texts, 1)
				require.Equal(t, texts[0].ID, s.Get(n.ID).MessageID)
			}
		})
	}
}

func TestAPageMatchesNothingThatALookupWouldNot(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_PUBLIC_URL": "", "SENDONCE_SETTLE": "1h"}})
	vanished := servicetest.Notices(100, 4)
	otherSender, otherParcel, tooOld, owned := vanished[0], &vanished[1], vanished[2], vanished[3]
	otherParcel.Text += " https://shop.example/t/2"

	twin := owned
	twin.ID = "twin"
	s.Start()
	s.Offer(twin)
	s.AwaitSent(twin.ID)
	s.Stop()
	s.leaveAllUnconfirmed(false, vanished...)
	s.Sim.Inject(simulator.Message{To: otherSender.To, Body: otherSender.Text, From: "+13035550199"})
	s.Sim.Inject(simulator.Message{To: otherParcel.To, Body: strings.Replace(otherParcel.Text, "/t/2", "/t/1", 1)})
	s.Sim.Inject(simulator.Message{To: tooOld.To, Body: tooOld.Text, CreatedAt: time.Now().Add(-6 * time.Minute)})
	s.leaveAllUnconfirmed(true, servicetest.Notices(0, 30)...)

	s.Start()
	s.awaitAllSent(31)
	s.AwaitPasses(2)
	for _, n := range vanished {
		require.Equal(t, notice.Unconfirmed, s.Get(n.ID).State, n.ID)
	}
}
