package flow

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
)

const (
	// A limit is learnt once this share of recent posts was refused. Stray refusals stay well below it.
	shareToLimit = 0.2
	// shareWeight is what one post counts for in that share.
	shareWeight = 1.0 / 32
	// This many refusals in a row with Retry-After are enough too.
	askedToLimit = 3

	// The limit, in posts a second, rises by a step with each receipt and falls by one with each refusal.
	// A step for each post makes it change by the same share each second, at any speed.
	stepDown = 0.8
	// deepestCut bounds a refusal's cut: the limit keeps at least this share of what it was when the refused post began.
	deepestCut = 0.7
	// stepUp balances stepDown where about one post in eight is refused.
	stepUp = 0.06
	// fairShare is a further rise each second, the same for every replica, so that a replica with a low limit catches up.
	fairShare = 0.7
	// quickStepUp doubles the limit each second. It applies while the refused share is below quickBelow,
	// or after quickAfter receipts and two seconds with no refusal.
	quickStepUp = 0.7
	quickBelow  = 0.05
	quickAfter  = 4
	// carefulStepUp applies after a refusal that cost a pause or a text.
	carefulStepUp = 0.02

	carefulAfterPause = 10 * time.Second
	slowest           = 0.25
	// forgetAfter is how long a limit outlives its last refusal.
	forgetAfter = time.Minute
	// holdAfter is how long the gateway must refuse every post before the route is reported as held, and not merely slowed.
	holdAfter = 5 * time.Second
	// timerSlack lets posts catch up after a timer that fired late.
	timerSlack = 20 * time.Millisecond
)

// speedLimit spaces posts out, by the configured rate and by a limit that it learns from the gateway's refusals.
// It also copes with a gateway that limits concurrent requests, because at a given latency that is a limit on the rate.
type speedLimit struct {
	configured float64
	// learnt is zero while the gateway sets no limit.
	learnt float64
	// setAt is when learnt was last set afresh. Posts from before then say nothing about it.
	setAt time.Time
	// searching is set until a post that was spaced by the limit has been refused.
	searching    bool
	carefulUntil time.Time
	forgetAt     time.Time

	lastStart   time.Time
	pausedUntil time.Time

	// receipts holds the times of the receipts of the last second.
	receipts       []time.Time
	refusedShare   float64
	askedInARow    int
	acceptedInARow int
	// refusedFrom and refusedAt span the refusals since the last receipt.
	refusedFrom time.Time
	refusedAt   time.Time
	cause       string

	overflow overflow
}

func (s *speedLimit) limit(now time.Time) float64 {
	if now.After(s.forgetAt) {
		return 0
	}
	return s.learnt
}

func (s *speedLimit) next(now time.Time) time.Time {
	rate := s.configured
	if limit := s.limit(now); limit > 0 && (rate == 0 || limit < rate) {
		rate = limit
	}
	if rate == 0 {
		return now
	}
	return s.lastStart.Add(seconds(1 / rate))
}

func (s *speedLimit) due(now time.Time) time.Time { return later(s.next(now), s.pausedUntil) }

func (s *speedLimit) take(now time.Time) { s.lastStart = later(s.next(now), now.Add(-timerSlack)) }

// throughput is the receipts of the last second.
func (s *speedLimit) throughput(now time.Time) float64 {
	old, _ := slices.BinarySearchFunc(s.receipts, now.Add(-time.Second), time.Time.Compare)
	s.receipts = s.receipts[old:]
	return float64(len(s.receipts))
}

func (s *speedLimit) accepted(now time.Time, post *Post) {
	s.receipts = append(s.receipts, now)
	s.overflow.taken++
	s.acceptedInARow++
	s.refusedShare -= shareWeight * s.refusedShare
	// A gateway that refused everything for a while has driven the limit down, and may now allow far more.
	s.searching = s.searching || s.refusing(now) && s.refusedAt.Sub(s.refusedFrom) > time.Second
	if s.hold(now) != "" {
		s.carefulUntil = time.Time{}
	}
	s.askedInARow, s.refusedFrom = 0, time.Time{}

	switch throughput := s.throughput(now); {
	case s.limit(now) == 0:
	case post.began.Before(s.setAt):
		if now.After(s.carefulUntil) {
			// The refusals of a burst can come sooner than its receipts.
			s.learnt = max(s.learnt, throughput)
		}
	case s.learnt > 2*throughput+firstWave:
		// The limit is not what holds posts back, so nothing shows that a higher one would do.
	case now.Before(s.overflow.cutAt.Add(carefulAfterOverflow)):
		s.learnt += carefulStepUp
	case now.Before(s.carefulUntil):
		s.learnt += carefulStepUp + min(fairShare/3/s.learnt, stepUp)
	case s.searching || s.refusedShare < quickBelow || s.acceptedInARow > quickAfter && now.Sub(s.refusedAt) > 2*time.Second:
		s.learnt += quickStepUp
	default:
		s.learnt += min(stepUp+fairShare/s.learnt, stepDown/4)
	}
}

func (s *speedLimit) refused(now time.Time, post *Post, failure *gateway.Error) {
	s.refusedShare += shareWeight * (1 - s.refusedShare)
	if !s.refusing(now) {
		s.refusedFrom = now
	}
	s.refusedAt, s.cause, s.acceptedInARow = now, failure.Detail, 0
	pause := min(failure.RetryAfter, maxRetryAfter)
	if pause > 0 {
		s.askedInARow++
	}

	switch {
	case s.limit(now) == 0:
		if s.refusedShare < shareToLimit && s.askedInARow < askedToLimit {
			return
		}
		s.learnt, s.setAt, s.searching = max(s.throughput(now), 2), now, true
	case post.began.Before(s.setAt):
	case pause > 0:
		// Each such refusal stops every post, so the limit must stay just below the gateway's.
		s.learnt = max(0.9*min(s.learnt, s.throughput(now)), s.learnt/2, slowest)
		s.setAt, s.searching, s.carefulUntil = now, false, later(s.carefulUntil, now.Add(pause+carefulAfterPause))
	default:
		// Posts that a slow commit has bunched up are refused together, and must not each cut the limit.
		s.learnt = max(s.learnt-stepDown, min(s.learnt, deepestCut*post.limit), slowest)
		// Until the burst's own posts have been answered, they may be what fills the gateway.
		s.searching = s.searching && s.throughput(now) == 0
	}
	s.pausedUntil = later(s.pausedUntil, now.Add(pause))
	s.forgetAt = later(s.forgetAt, s.pausedUntil.Add(forgetAfter))
}

// refusing reports whether the last answer was a refusal, and a recent one.
func (s *speedLimit) refusing(now time.Time) bool {
	return !s.refusedFrom.IsZero() && now.Sub(later(s.refusedAt, s.pausedUntil)) < forgetAfter
}

func (s *speedLimit) hold(now time.Time) string {
	if !s.refusing(now) || s.refusedAt.Sub(s.refusedFrom) < holdAfter {
		return ""
	}
	return s.cause
}
