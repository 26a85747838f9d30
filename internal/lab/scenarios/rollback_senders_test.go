package scenarios_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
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
