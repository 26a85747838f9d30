package scenarios_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

func TestAForgottenTextIsFoundThoughItsSenderHasBeenRetired(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.Start()
	before := s.snapshot()
	s.Offer(first)
	s.AwaitSent(first.ID)
	s.Stop()
	s.rollBack(before)
	unsent := servicetest.Notice(1)
	anothers := s.Sim.Inject(simulator.Message{To: unsent.To, From: "+12025550108", Body: unsent.Text, CreatedAt: time.Now(), SentAt: time.Now()})

	s.Options.Env["TWILIO_FROM"] = "+12025550109"
	s.Start()
	s.Offer(first, unsent)
	s.AwaitSent(first.ID)
	require.Len(t, s.Sim.Posts(first.To), 1)
	require.NotEqual(t, anothers.ID, s.AwaitSent(unsent.ID).MessageID)
}

func TestForgottenTextsStillCountTowardsTheLimits(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.Start()
	before := s.snapshot()
	flood := make([]notice.Notice, 5)
	for i := range flood {
		flood[i] = first
		flood[i].ID = fmt.Sprint("flood-", i)
	}
	s.Offer(flood[:3]...)
	s.awaitAllSent(3)
	s.rollBack(before)

	s.Offer(flood[:3]...)
	s.awaitAllSent(3)
	s.Offer(flood[3:]...)
	for _, n := range flood[3:] {
		require.Equal(t, notice.TooMany, s.Await(n.ID, notice.NotSent).Reason)
	}
	s.requireTexts(first.To, 3)
}

func TestAForgottenTextIsFoundThoughItsTemplateWasEditedAfterTheBackup(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.writeTemplate("shipped.liquid", "Your order {{ order }} has shipped.")
	s.Start()
	s.SetPaused(true)
	stored := fromTemplate(1, "shipped", `{"order": "1"}`)
	s.Offer(stored)
	s.Until("its text is stored", func() bool { return s.Get(stored.ID).Text != "" })
	s.Stop()
	before := s.snapshot()
	s.writeTemplate("shipped.liquid", "Acme: parcel {{ order }} is on its way.")
	s.Start()
	s.SetPaused(false)
	s.AwaitSent(stored.ID)
	s.rollBack(before)

	s.SetPaused(false)
	s.requireOnlyText(stored, "Acme: parcel 1 is on its way.")
}

func TestAForgottenTextIsNotRepeatedInTheWordsOfALaterTemplate(t *testing.T) {
	s := newForgetful(t, options{Env: noCallbacks})
	s.writeTemplate("shipped.liquid", "Your order {{ order }} has shipped.")
	s.Start()
	before := s.snapshot()
	sent, unsent := fromTemplate(1, "shipped", `{"order": "1"}`), fromTemplate(2, "shipped", `{"order": "2"}`)
	s.Offer(first, sent)
	s.awaitAllSent(2)
	s.Stop()
	s.rollBack(before)
	s.writeTemplate("shipped.liquid", "Acme: parcel {{ order }} is on its way.")
	s.Start()
	s.Offer(first)
	s.AwaitSent(first.ID) // Its adoption shows that commits were lost.

	s.Offer(sent, unsent)
	s.Await(sent.ID, notice.Unconfirmed)
	s.requireOnlyText(unsent, "Acme: parcel 2 is on its way.")
	require.Len(t, s.Sim.Posts(sent.To), 1)
}
