package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const oldSender, newSender, otherSender = "+18005550181", "+18005550182", "+18005550183"

// restartWith gives each brand one route, named main for the first, from the sender that follows its name.
func (s *shop) restartWith(brandsAndSenders ...string) {
	s.t.Helper()
	var routes, brands strings.Builder
	for i := 0; i < len(brandsAndSenders); i += 2 {
		route := "main" + strings.Repeat("x", i)
		fmt.Fprintf(&routes, "  %s: {%s}\n", route, s.FirstAccount().Twilio(brandsAndSenders[i+1]))
		fmt.Fprintf(&brands, "  %s: {routes: [%s]}\n", brandsAndSenders[i], route)
	}
	s.Stop()
	s.SetFile("routes:\n" + routes.String() + "brands:\n" + brands.String())
	s.Start()
}

// requireTextedBy offers the phone a notice of each brand, and holds that just those in texting get through.
func (s *shop) requireTextedBy(phone string, brands map[string]bool) {
	s.t.Helper()
	for brand, texts := range brands {
		before := len(s.Sim.Posts(phone))
		record := s.parcel(s.Count(`SELECT count(*) FROM sendonce.notice`), phone, brand)
		if texts {
			require.Equal(s.t, notice.Delivered, record.State, brand)
		} else {
			require.Equal(s.t, notice.OptedOut, record.Reason, brand)
			require.Len(s.t, s.Sim.Posts(phone), before, brand)
		}
	}
}

func TestAStopToARetiredSenderCounts(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.restartWith("acme", oldSender, "bolt", otherSender)
	s.restartWith("acme", newSender, "bolt", otherSender)
	byWebhook, byLog, toStranger := servicetest.Phone(1), servicetest.Phone(2), servicetest.Phone(3)
	s.inbound(simulator.Inbound{From: byWebhook, To: oldSender, Body: "STOP"})
	s.inbound(simulator.Inbound{From: byLog, To: oldSender, Body: "STOP", Lost: true})
	s.inbound(simulator.Inbound{From: toStranger, To: "+18005550189", Body: "STOP"})
	s.awaitReplies(3)

	s.requireTextedBy(byWebhook, map[string]bool{"acme": false, "bolt": true})
	s.requireTextedBy(byLog, map[string]bool{"acme": false, "bolt": true})
	s.requireTextedBy(toStranger, map[string]bool{"acme": false, "bolt": false})

	s.inbound(simulator.Inbound{From: byWebhook, To: newSender, Body: "START"})
	s.requireTextedBy(byWebhook, map[string]bool{"acme": true})
}

func TestAStopOutlivesARenameAndHoldsForANewBrandOnItsSender(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.restartWith("acme", oldSender, "bolt", otherSender)
	replied, entered, lifted, later := servicetest.Phone(1), servicetest.Phone(2), servicetest.Phone(3), servicetest.Phone(4)
	s.inbound(simulator.Inbound{From: replied, To: oldSender, Body: politeStop})
	customers := customer.Of(s.Ledger)
	for _, phone := range []string{entered, lifted} {
		_, err := customers.AddOptOut(t.Context(), phone, "test", "acme")
		require.NoError(t, err)
	}
	_, err := customers.LiftOptOut(t.Context(), customer.Lift{Number: lifted, By: "test", Brands: []string{"acme"}})
	require.NoError(t, err)

	s.restartWith("acme", oldSender, "bolt", otherSender, "outlet", oldSender)
	s.requireTextedBy(replied, map[string]bool{"acme": false, "outlet": false, "bolt": true})
	s.requireTextedBy(entered, map[string]bool{"acme": false, "outlet": true})

	s.restartWith("apex", oldSender, "bolt", otherSender)
	s.inbound(simulator.Inbound{From: later, To: oldSender, Body: politeStop})
	s.requireTextedBy(entered, map[string]bool{"apex": false, "bolt": false})
	s.requireTextedBy(lifted, map[string]bool{"apex": true})
	s.requireTextedBy(later, map[string]bool{"apex": false, "bolt": true})

	s.restartWith("zenith", newSender, "bolt", otherSender)
	s.requireTextedBy(replied, map[string]bool{"zenith": false})
	s.requireTextedBy(later, map[string]bool{"zenith": false})
	s.inbound(simulator.Inbound{From: entered, To: otherSender, Body: "START"})
	s.requireTextedBy(entered, map[string]bool{"zenith": false, "bolt": true})
}

func TestARenamedBrandKeepsItsOptOutsWhenTheOldNameComesBack(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.restartWith("acme", oldSender, "bolt", otherSender)
	replied, entered, later := servicetest.Phone(1), servicetest.Phone(2), servicetest.Phone(3)
	s.inbound(simulator.Inbound{From: replied, To: oldSender, Body: politeStop})
	s.restartWith("apex", newSender, "bolt", otherSender)
	_, err := customer.Of(s.Ledger).AddOptOut(t.Context(), entered, "test", "acme")
	require.NoError(t, err)

	s.restartWith("apex", newSender, "bolt", otherSender, "acme", oldSender)
	s.inbound(simulator.Inbound{From: later, To: oldSender, Body: politeStop})
	s.requireTextedBy(replied, map[string]bool{"acme": false, "apex": false, "bolt": true})
	s.requireTextedBy(entered, map[string]bool{"acme": false, "apex": false, "bolt": true})
	s.requireTextedBy(later, map[string]bool{"acme": false, "apex": true})
}

func TestAStopFollowsARenamedBrandThatLeftASharedSender(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.restartWith("acme", oldSender, "bolt", oldSender)
	s.restartWith("apex", newSender, "bolt", oldSender)
	s.inbound(simulator.Inbound{From: first.To, To: oldSender, Body: politeStop})
	s.requireTextedBy(first.To, map[string]bool{"apex": false, "bolt": false})
}

func TestALearntOptOutStandsWhenItsRouteGetsANewNumber(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.restartWith("acme", oldSender)
	s.Sim.Script(first.To, simulator.Refuse(simulator.CodeOptedOut))
	require.Equal(t, notice.OptedOut, s.parcel(0, first.To, "acme").Reason)

	s.restartWith("acme", newSender)
	s.requireTextedBy(first.To, map[string]bool{"acme": false})
}

func TestARefusalByCallbackIsLearntAfterTheCustomerWasForgotten(t *testing.T) {
	s := start(t, options{Env: patient(nil)})
	s.Sim.SetQueueTime(servicetest.Patience)
	s.Offer(first)
	sent := s.AwaitSent(first.ID)
	_, err := customer.Of(s.Ledger).Forget(t.Context(), first.To, "test")
	require.NoError(t, err)
	require.NoError(t, s.Sim.SetStatus(sent.MessageID, "failed", simulator.CodeOptedOut))
	s.Await(first.ID, notice.Undelivered)
	require.Len(t, s.optOuts(first.To), 1)
}

func TestAShopsOwnStopWordOptsOut(t *testing.T) {
	s := start(t, options{Env: env{"SENDONCE_STOP_WORDS": "avsluta, nej tack"}})
	s.Reply(first.To, "Nej tack!")
	s.requireTextedBy(first.To, map[string]bool{"": false})
}
