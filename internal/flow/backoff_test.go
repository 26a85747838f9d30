package flow_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

func TestReadsBackOff(t *testing.T) {
	backoff, now := flow.ReadBackoff{Run: 3}, epoch
	pauseAfter := func(err error) time.Duration {
		backoff.End(now, err)
		pause := max(backoff.ResumeAt().Sub(now), 0)
		now = now.Add(pause)
		return pause
	}
	for _, want := range []time.Duration{0, 0, 100, 200, 400, 800, 1600, 3200, 5000, 5000} {
		require.Equal(t, want*ms, pauseAfter(errors.New("unreadable")))
	}
	require.Zero(t, pauseAfter(nil))
	require.Equal(t, 100*ms, pauseAfter(tooMany), "a hold concerns every read")
	require.Equal(t, time.Second, pauseAfter(waitASecond))
	require.Equal(t, time.Minute, pauseAfter(&gateway.Error{Class: gateway.Held, RetryAfter: time.Hour}))

	require.True(t, backoff.End(now, tooMany))
	resumeAt := backoff.ResumeAt()
	require.False(t, backoff.End(now, tooMany), "it was under way when the pause began")
	require.Equal(t, resumeAt, backoff.ResumeAt())
}
