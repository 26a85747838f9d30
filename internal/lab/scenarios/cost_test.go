package scenarios_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

var protocols = map[string]simulator.Protocol{"twilio": simulator.Twilio, "bird": simulator.Bird}

func withoutCallbacks(gatewayName string) env {
	return patient(env{"SENDONCE_GATEWAY": gatewayName, "SENDONCE_PUBLIC_URL": ""})
}

// sendWithoutPolls leaves the notices accepted.
func (s *shop) sendWithoutPolls(notices []notice.Notice) {
	s.startWithPassesByHand()
	s.Offer(notices...)
	s.awaitAllSent(len(notices))
}

// pollNow brings every poll forward, once the gateway has an outcome for each message.
func (s *shop) pollNow() {
	require.NoError(s.t, s.Sim.Wait(s.t.Context(), func() bool {
		return !slices.ContainsFunc(s.Messages(), func(m simulator.Message) bool { return m.Status == "queued" || m.Status == "accepted" })
	}))
	s.Exec(`UPDATE lab.entry SET due_at = now() WHERE due_at IS NOT NULL`)
}

// total is the report's one row.
func (s *shop) total() report.ReportRow {
	totals, err := report.Of(s.Ledger).Report(s.t.Context(), report.Query{})
	require.NoError(s.t, err)
	if len(totals.Rows) == 0 {
		return report.ReportRow{}
	}
	require.Len(s.t, totals.Rows, 1)
	return totals.Rows[0]
}

func (s *shop) delivered(count int64) func() bool {
	return func() bool { return s.total().Delivered == count }
}

func (s *shop) priced(count int64) func() bool {
	return func() bool { total := s.total(); return total.Notices == count && total.Unpriced == 0 }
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

func TestAPriceComesLate(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]env{"with callbacks": nil, "without": noCallbacks, "on Bird": onBird} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, options{Env: patient(settings)})
			reads := s.countOutcomeReads(nil)
			s.Sim.SetPricesHidden(true)
			long, failing := servicetest.Notice(0), servicetest.Notice(1)
			long.Text += strings.Repeat(".", 160)
			s.Sim.Script(failing.To, simulator.Fault{FinalStatus: "undelivered", ErrorCode: 30003})
			s.startWithPassesByHand()
			s.Offer(long, failing)
			s.AwaitSent(long.ID)
			s.AwaitSent(failing.ID)
			if settings != nil {
				s.pollNow()
				s.passUntil(func() bool { total := s.total(); return total.Delivered+total.Undelivered == 2 })
			}
			s.Await(failing.ID, notice.Undelivered)
			require.Empty(t, s.Await(long.ID, notice.Delivered).Price)
			require.Equal(t, report.ReportRow{Notices: 2, Delivered: 1, Undelivered: 1, Segments: 3, Unpriced: 2}, s.total())

			s.Sim.SetPricesHidden(false)
			s.pollNow()
			s.passUntil(s.priced(2))
			require.Equal(t, report.ReportRow{Notices: 2, Delivered: 1, Undelivered: 1, Segments: 3, Price: "0.0237", Currency: "USD"}, s.total())
			require.Regexp(t, `^0\.01580*$`, s.Get(long.ID).Price)
			require.Zero(t, s.Count(`SELECT count(due_at) FROM sendonce.entry`), "nothing is left to ask for")
			require.LessOrEqual(t, reads.Load(), int64(4))
		})
	}
}

func TestAGatewayThatKnowsNoPricesIsNotAskedForThem(t *testing.T) {
	s := newShop(t, options{Env: patient(nil), Wrap: aroundSend(func(send sendFunc) sendFunc { return send })})
	s.startWithPassesByHand()
	reads := s.countOutcomeReads(nil)
	s.Sim.SetPricesHidden(true)
	s.Offer(first)
	s.AwaitSent(first.ID)
	s.pollNow()
	s.passUntil(s.delivered(1))
	s.pollNow()
	s.passUntil(func() bool { return s.Count(`SELECT count(due_at) FROM sendonce.entry`) == 0 })
	require.EqualValues(t, 1, reads.Load(), "the read of its status")
}

// It runs apart from the other tests, because each pass reads, and a starved machine needs more passes.
func TestOutcomesAndPricesTakeOneReadForTwentyNotices(t *testing.T) {
	const count = 3000
	for name := range protocols {
		t.Run(name, func(t *testing.T) {
			settings := withoutCallbacks(name)
			settings["SENDONCE_CONCURRENCY"] = "100"
			// The prices come after the first poll, so they take reads of their own.
			s := start(t, options{Env: settings, Simulator: simulator.Options{PriceDelay: 6 * time.Second}})
			s.Offer(servicetest.Notices(0, count)...)
			for total := s.total(); total.Delivered < count || total.Unpriced > 0; total = s.total() {
				require.LessOrEqual(t, s.Sim.Reads(), count/20, "with %+v", total)
				s.AwaitPasses(1)
			}
			require.Equal(t, report.ReportRow{Notices: count, Delivered: count, Segments: count, Price: "23.7", Currency: "USD"}, s.total())
			t.Logf("%d reads", s.Sim.Reads())
			require.LessOrEqual(t, s.Sim.Reads(), count/20)
		})
	}
}

func TestASmallShopOnABusyAccountPaysNoMoreThanOneReadForEachNotice(t *testing.T) {
	const count = 12
	t.Parallel()
	for name, protocol := range protocols {
		for weather, c := range map[string]struct {
			sameSender, latePrices bool
			reads                  int64
		}{
			"prices on time": {sameSender: true, reads: count},
			// One fetch shows that prices are late. Then a page brings the statuses, and another the prices.
			"late prices": {latePrices: true, reads: 3},
			// No page can help here, so each price takes a read of its own, and one page is lost.
			"late prices and a shared sender": {sameSender: true, latePrices: true, reads: 2*count + 1},
		} {
			t.Run(name+" with "+weather, func(t *testing.T) {
				s := newShop(t, options{Env: withoutCallbacks(name)})
				s.Sim.SetPricesHidden(c.latePrices)
				s.sendWithoutPolls(servicetest.Notices(0, count))
				other := simulator.Message{Protocol: protocol, To: "+13035550100", Body: "Your code is 1234.", From: "+13035550199"}
				if c.sameSender {
					other.From = s.Messages()[0].From
				}
				for range 3000 {
					s.Sim.Inject(other)
				}

				reads := s.countOutcomeReads(nil)
				s.pollNow()
				s.passUntil(s.delivered(count))
				s.Sim.SetPricesHidden(false)
				s.pollNow()
				s.passUntil(s.priced(count))
				require.Equal(t, c.reads, reads.Load())
			})
		}
	}
}

func TestPagesStillServeAfterTheSenderHasChanged(t *testing.T) {
	const count = 150
	s := newShop(t, options{Env: withoutCallbacks("twilio")})
	s.sendWithoutPolls(servicetest.Notices(0, count))
	s.Stop()
	s.Options.Env["TWILIO_FROM"] = "+12025550109"
	s.Sim.SetPricesHidden(true)
	s.startWithPassesByHand()
	s.pollNow()
	s.passUntil(s.delivered(count))

	reads := s.countOutcomeReads(nil)
	s.Sim.SetPricesHidden(false)
	s.pollNow()
	s.passUntil(s.priced(count))
	require.EqualValues(t, 1, reads.Load())
}

func TestOutcomesAreFetchedWhereTheListFailsOrLacksThem(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"fails", "lags"} {
		t.Run(trouble, func(t *testing.T) {
			s := start(t, options{Env: withoutCallbacks("twilio")})
			s.Sim.SetListHidden(trouble == "lags")
			s.countOutcomeReads(func(read simulator.Request) int {
				if trouble == "fails" && read.Query.Has("PageSize") {
					return http.StatusInternalServerError
				}
				return 0
			})
			s.Offer(servicetest.Notices(0, 80)...)
			s.Until("all are priced", s.priced(80))
			require.EqualValues(t, 80, s.total().Delivered)
		})
	}
}
