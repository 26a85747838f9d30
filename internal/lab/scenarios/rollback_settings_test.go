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
