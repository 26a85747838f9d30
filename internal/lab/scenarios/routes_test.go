package scenarios_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/notice"
)

const acmeMain, acmeSpare, boltMain = "+12025550191", "+12025550192", "+12025550193"

// twoBrands gives acme and bolt a sender each on the first account, and acme a spare on another.
func (s *shop) twoBrands() (spare servicetest.Account) {
	spare = s.AddAccount()
	s.SetFile(fmt.Sprintf("routes:\n  main: {%s}\n  spare: {%s}\n  bolt-main: {%s}\nbrands:\n  acme: {routes: [main, spare]}\n  bolt: {routes: [bolt-main]}\n",
		s.FirstAccount().Twilio(acmeMain), spare.Twilio(acmeSpare), s.FirstAccount().Twilio(boltMain)))
	return spare
}

func branded(brand string, firstNumber, count int) []notice.Notice {
	notices := servicetest.Notices(firstNumber, count)
	for i := range notices {
		notices[i].Brand = brand
	}
	return notices
}

// requireOneTextEach holds that each notice's phone got one text, from one of those senders.
func (s *shop) requireOneTextEach(notices []notice.Notice, senders ...string) {
	s.t.Helper()
	from := map[[2]string][]string{}
	for _, message := range s.Messages() {
		content := [2]string{message.To, message.Body}
		from[content] = append(from[content], message.From)
	}
	for _, n := range notices {
		got := from[[2]string{n.To, n.Text}]
		require.Len(s.t, got, 1, n.ID)
		require.Contains(s.t, senders, got[0], n.ID)
	}
}

// It runs alone. Late callbacks keep bringing the first route back, so the slower the spare drains, the more go by the first.
func TestFailoverMovesOnlyWhatIsProvenUnsentAndReturns(t *testing.T) {
	s := &shop{t: t, Shop: servicetest.New(t, options{Env: mending(env{
		"SENDONCE_CONCURRENCY": "20", "SENDONCE_ATTEMPT_TIMEOUT": "2s", "SENDONCE_SETTLE": "8s", "SENDONCE_CANARY_TO": "+18005550199",
	})})}
	spare := s.twoBrands()
	// The first account answers nothing, and really sends every other post.
	s.Sim.Spoil(1, 1, simulator.Vanish(), simulator.LoseReply())
	s.Sim.SetReadHook(func(simulator.Request) simulator.ReadFault { return simulator.ReadFault{Reply: simulator.ReplyHang} })
	acme, bolt := branded("acme", 0, 1000), branded("bolt", 1000, 300)
	s.Offer(bolt...)
	s.Offer(acme...)
	s.Start()

	s.Until("acme's backlog has gone", func() bool {
		return s.Count(`SELECT count(*) FROM sendonce.entry WHERE brand = 'acme' AND state = 'pending'`) == 0
	})
	bySpare := spare.PostCount()
	t.Logf("%d went by the spare", bySpare)
	require.Greater(t, bySpare, 900)

	s.Sim.SetFaults(nil)
	s.Sim.SetReadHook(nil)
	s.awaitAllSent(len(acme) + len(bolt))
	s.AwaitPasses(2)
	s.requireOneTextEach(acme, acmeMain, acmeSpare)
	s.requireOneTextEach(bolt, boltMain)

	for n := 2000; ; n++ {
		later := branded("acme", n, 1)[0]
		s.Offer(later)
		if s.AwaitSent(later.ID).Route == "main" {
			break
		}
		require.Less(t, n, 2060, "the brand never returned to its first route")
		s.AwaitPasses(1)
	}
}

func TestAQuietBrandLeavesARouteThatKeepsRefusingItsSender(t *testing.T) {
	s := newShop(t, options{})
	s.twoBrands()
	s.Sim.SetFaults(simulator.Always(simulator.Unauthorized()))
	s.Start()
	only := branded("acme", 0, 1)
	s.Offer(only...)

	record := s.AwaitSent(first.ID)
	require.Equal(t, []string{"acme", "spare"}, []string{record.Brand, record.Route})
	s.requireOneTextEach(only, acmeSpare)
}

func TestOneCountrysRouteThatIsDownDelaysNoOther(t *testing.T) {
	s := newShop(t, options{})
	british := s.AddAccount()
	s.SetFile(fmt.Sprintf("routes:\n  us: {%s, countries: [US]}\n  gb: {%s, countries: [GB]}\nbrands:\n  acme: {routes: [us, gb]}\n",
		s.FirstAccount().Twilio(acmeMain), british.Bird(acmeSpare)))
	s.Sim.SetFaults(simulator.Always(simulator.Unauthorized()))
	s.Offer(branded("acme", 0, 200)...)
	toBritain := notice.Notice{ID: "gb-1", Brand: "acme", To: "+447700900142", Text: "Your parcel is on its way."}
	toFrance := notice.Notice{ID: "fr-1", Brand: "acme", To: "+33199001234", Text: "Votre colis est en route."}
	s.Offer(toBritain, toFrance)
	s.Start()

	require.Equal(t, "gb", s.AwaitSent(toBritain.ID).Route)
	s.awaitDetail(toFrance.ID, "no route of the brand acme serves FR")
	require.Equal(t, notice.WaitUnconfigured, s.Get(toFrance.ID).Reason)
	require.Equal(t, 1, british.PostCount())

	// One route for every country leaves the old lanes behind, with their jobs.
	s.Stop()
	s.SetFile(fmt.Sprintf("routes:\n  all: {%s}\nbrands:\n  acme: {routes: [all]}\n", british.Bird(acmeSpare)))
	s.Start()
	s.awaitAllSent(202)
	require.Zero(t, s.Sim.MessageCount())
}

func TestAnUnknownBrandWaitsPagesAndGoesOnceItIsConfigured(t *testing.T) {
	s := start(t, options{})
	waiting := branded("acme", 0, 1)
	s.Offer(waiting...)
	s.requireTexts(first.To, 0)
	record := s.Get(first.ID)
	require.Equal(t, notice.WaitUnconfigured, record.Reason)
	require.Contains(t, record.Detail, "acme")
	s.Exec(`UPDATE lab.entry SET ready_at = now() - interval '10 minutes', created_at = now() - interval '10 minutes'`)
	require.Contains(t, strings.Join(s.alarms(alarm.Page), " "), "Unconfigured")

	s.Stop()
	s.twoBrands()
	s.Start()
	s.AwaitSent(first.ID)
	s.requireOneTextEach(waiting, acmeMain)
}

func TestAPauseNamesABrandOrARoute(t *testing.T) {
	s := newShop(t, options{})
	s.twoBrands()
	s.Start()
	pause := func(kind installation.PauseKind, name string, paused bool) error {
		return s.Actions().SetPaused(t.Context(), installation.Pause{Kind: kind, Name: name}, paused)
	}
	requireRefused(t, pause(installation.PauseBrand, "acne", true), "choose from acme, bolt, default")
	require.NoError(t, pause(installation.PauseBrand, "bolt", true))
	require.NoError(t, pause(installation.PauseRoute, "main", true))
	acme, bolt := branded("acme", 0, 2), branded("bolt", 2, 1)
	s.Offer(acme[0], bolt[0], servicetest.Notice(3))

	require.Equal(t, "spare", s.AwaitSent(acme[0].ID).Route)
	require.Equal(t, "default", s.AwaitSent("shipped-3").Route)
	require.Equal(t, notice.WaitPaused, s.Get(bolt[0].ID).Reason)

	require.NoError(t, pause("", "", true))
	require.NoError(t, pause(installation.PauseBrand, "bolt", false))
	s.Offer(acme[1])
	s.requireTexts(bolt[0].To, 0)
	require.Len(t, s.Messages(), 2)

	require.NoError(t, pause("", "", false))
	s.awaitAllSent(4)
	s.requireOneTextEach(bolt, boltMain)
}

func TestARoutesRateCountsSegmentsAcrossReplicasAndMovesNothing(t *testing.T) {
	s := newShop(t, options{Env: env{"SENDONCE_ATTEMPT_TIMEOUT": "10s"}})
	spare := s.AddAccount()
	s.SetFile(fmt.Sprintf("routes:\n  main: {%s, rate: 12}\n  spare: {%s}\nbrands:\n  acme: {routes: [main, spare]}\n",
		s.FirstAccount().Twilio(acmeMain), spare.Twilio(acmeSpare)))
	s.Start()
	s.AddReplica()
	long := branded("acme", 0, 25)
	for i := range long {
		long[i].Text += strings.Repeat(" Thank you!", 30)
	}
	s.Offer(long...)
	s.awaitAllSent(len(long))

	// Three segments each make four texts a second, so 25 span six seconds. Two replicas with a rate each would take three.
	messages := s.Sim.Messages()
	require.Len(t, messages, len(long))
	require.Greater(t, messages[24].CreatedAt.Sub(messages[0].CreatedAt), 4500*time.Millisecond)
}
