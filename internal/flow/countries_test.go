package flow_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/flow"
)

// messages returns count messages to different phones, newest first.
func (r *rig) messages(count int, senderFault string) (messages []flow.Message) {
	for i := range count {
		messages = append(messages, flow.Message{To: strconv.Itoa(i), AcceptedAt: r.now.Add(-time.Duration(i+1) * ms), SenderFault: senderFault})
	}
	return messages
}

func TestASendersFaultHoldsOneCountryUntilAProbeIsDelivered(t *testing.T) {
	r := newRig(t, 100)
	faults := r.messages(8, "suspended")
	_, suspect := r.SenderFailed(r.now, "US", faults[:4], 4)
	require.False(t, suspect)
	for unseen, oldest := range map[int]int{1: 4, 7: 6} {
		from, suspect := r.SenderFailed(r.now, "US", faults, unseen)
		require.True(t, suspect)
		require.Equal(t, faults[oldest].AcceptedAt, from)
	}
	r.JudgeCountry(r.now, "US", append(r.messages(8, ""), faults...))
	require.False(t, r.HoldsACountry(r.now), "half of them went through")

	r.JudgeCountry(r.now, "US", faults)
	require.Equal(t, "texts to US fail: suspended", r.state().Hold)
	require.Positive(t, r.CountryWait(r.now, "US", "a"))
	require.Zero(t, r.CountryWait(r.now, "CA", "b"))

	r.pass(time.Second)
	require.Zero(t, r.CountryWait(r.now, "US", "probe"))
	require.Zero(t, r.CountryWait(r.now, "US", "probe"), "a job asks again after a wait")
	r.post(1, nil)
	r.Delivered(r.now, "b")
	require.Positive(t, r.CountryWait(r.now, "US", "a"), "neither an acceptance nor another country's delivery is a recovery")
	require.Equal(t, []string{"probe"}, r.CountryProbes(r.now))

	r.Delivered(r.now, "probe")
	require.Zero(t, r.CountryWait(r.now, "US", "a"))
	_, suspect = r.SenderFailed(r.now, "US", faults, 1)
	require.False(t, suspect, "those faults are from before the recovery")
}

func TestACountrysHoldLapsesOnceItsProbesStopFailing(t *testing.T) {
	r := newRig(t, 100)
	r.JudgeCountry(r.now, "US", r.messages(5, "suspended"))
	r.pass(4 * time.Minute)
	r.SenderFailed(r.now, "US", r.messages(1, "suspended"), 1)
	r.pass(4 * time.Minute)
	require.True(t, r.HoldsACountry(r.now))
	r.pass(time.Minute)
	require.False(t, r.HoldsACountry(r.now))
}
