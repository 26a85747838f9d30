package flow

import "time"

// firstWave is how many posts may start at the same moment after a lull.
const firstWave = 20

// surge spreads the start of a burst, so that a gateway with a speed limit can say so before every slot has posted.
// Each answer lets two more posts start. Without answers, the slots fill within two seconds.
type surge struct {
	perSecond float64
	credit    float64
	at        time.Time
}

func newSurge(concurrency int) surge {
	return surge{perSecond: max(float64(concurrency)/2, 2.5*firstWave), credit: firstWave}
}

// advance moves the credit back toward firstWave as time passes. Extra credit fades too, because old answers say nothing of the gateway now.
func (s *surge) advance(now time.Time) {
	drift := s.perSecond * now.Sub(s.at).Seconds()
	s.credit, s.at = min(max(firstWave, s.credit-drift), s.credit+drift), now
}

func (s *surge) due(now time.Time) time.Time {
	if s.advance(now); s.credit >= 1 {
		return now
	}
	return now.Add(max(seconds((1-s.credit)/s.perSecond), time.Millisecond))
}

func (s *surge) take() { s.credit-- }

func (s *surge) answered(now time.Time) {
	s.advance(now)
	s.credit = min(s.credit+2, firstWave+4*s.perSecond)
}
