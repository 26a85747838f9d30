package simulator

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// weather is the trouble that lasts. A post meets it after its script and the magic numbers, and before SetFaults.
type weather struct {
	refusals        map[string]Fault // by the number's prefix
	limit, overflow *rate.Limiter
	flapping        flapping
	queueTime       time.Duration
	listLag         time.Duration
	disorder        disorder
	// listsToFailure counts down to the list request that fails.
	listsToFailure int
}

type flapping struct {
	since       time.Time
	down, every time.Duration
	fault       Fault
}

func (f flapping) isDown() bool { return f.every > 0 && time.Since(f.since)%f.every < f.down }

type disorder struct {
	oneIn, created int
	lag            time.Duration
}

// SetRefusal gives the fault, such as Refuse(21606) or one from RefuseBird, to every post whose
// number starts with prefix. "+" is every number, and the longest prefix wins. Normal() lifts it.
func (s *Simulator) SetRefusal(prefix string, fault Fault) {
	s.update(func() {
		if s.weather.refusals == nil {
			s.weather.refusals = map[string]Fault{}
		}
		s.weather.refusals[prefix] = fault
		if !fault.refuses() {
			delete(s.weather.refusals, prefix)
		}
	})
}

// SetRateLimit answers 429 to the posts beyond that many a second. A second's worth may come at once. Zero lifts it.
func (s *Simulator) SetRateLimit(perSecond int) {
	s.update(func() { s.weather.limit = newLimiter(perSecond) })
}

// SetQueueOverflow lets Twilio accept the messages beyond that many a second, and then
// fail them with CodeQueueOverflow, by callback and in the log. Zero lifts it.
func (s *Simulator) SetQueueOverflow(perSecond int) {
	s.update(func() { s.weather.overflow = newLimiter(perSecond) })
}

func newLimiter(perSecond int) *rate.Limiter {
	if perSecond <= 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(perSecond), perSecond)
}

// SetFlapping takes the gateway down for the start of every period, beginning now. Posts then meet the
// fault, such as Vanish() or Unavailable(false), and reads fail in the same way. A period of zero stops it.
func (s *Simulator) SetFlapping(down, every time.Duration, fault Fault) {
	s.update(func() { s.weather.flapping = flapping{time.Now(), down, every, fault} })
}

// SetQueueTime keeps each new message queued for d, with no date_sent. If its ValidityPeriod
// ends first, it fails with CodeValidityExpired. Zero restores Options.DeliverAfter.
func (s *Simulator) SetQueueTime(d time.Duration) { s.update(func() { s.weather.queueTime = d }) }

// SetListLag keeps each new message out of lists for d, so that the log lags but keeps its order.
func (s *Simulator) SetListLag(d time.Duration) { s.update(func() { s.weather.listLag = d }) }

// SetListDisorder keeps every oneIn-th new message out of lists for a further lag, so that newer ones appear before it. Zero stops it.
func (s *Simulator) SetListDisorder(oneIn int, lag time.Duration) {
	s.update(func() { s.weather.disorder = disorder{oneIn: oneIn, lag: lag} })
}

// FailListOnce answers the nth list request from now, counted from 1, with a 502.
func (s *Simulator) FailListOnce(nth int) { s.update(func() { s.weather.listsToFailure = nth }) }

func (w *weather) nextListLag() time.Duration {
	w.disorder.created++
	if w.disorder.oneIn > 0 && w.disorder.created%w.disorder.oneIn == 0 {
		return w.listLag + w.disorder.lag
	}
	return w.listLag
}

func (s *Simulator) weatherFault(post Request) (fault Fault, met bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &s.weather
	if w.flapping.isDown() {
		return w.flapping.fault, true
	}
	if w.limit != nil && !w.limit.Allow() {
		return Throttle(), true
	}
	longest := -1
	for prefix, refusal := range w.refusals {
		if strings.HasPrefix(post.To, prefix) && len(prefix) > longest {
			fault, longest = refusal, len(prefix)
		}
	}
	return fault, longest >= 0
}

func (s *Simulator) weatherReadFault(read Request) (fault ReadFault, met bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &s.weather
	if down := w.flapping.fault; w.flapping.isDown() {
		if down.refuses() {
			return ReadFault{Name: "read_down", Status: cmp.Or(down.Status, providerErrors[down.Code].twilioStatus, http.StatusServiceUnavailable)}, true
		}
		return ReadFault{Name: "read_down", Reply: cmp.Or(down.Reply, ReplyHang)}, true
	}
	if read.Operation == List && w.listsToFailure > 0 {
		w.listsToFailure--
		return ReadFault{Name: "list_502", Reply: ReplyBadGateway}, w.listsToFailure == 0
	}
	return ReadFault{}, false
}
