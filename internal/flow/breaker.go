package flow

import (
	"cmp"
	"slices"
	"time"
)

const (
	// failuresToOpen is few enough to spare a quiet shop's notices, and enough that stray faults rarely add up to it.
	failuresToOpen = 5
	// maxSlotless bounds the failures that are remembered without keeping a slot.
	maxSlotless = 100
	// awaitFor is how long a failed post's late receipt is still awaited while the breaker is closed.
	awaitFor = time.Minute
)

// breaker bounds what an outage costs. A post takes a slot, and one that fails keeps it until its own
// receipt is found, or a post that began after the failure succeeds. So no outage costs more than the slots.
//
// It judges posts in the order in which they began. Errors, replies and timeouts take such different
// times that the order in which they end says little.
type breaker struct {
	ramp
	prober

	// tracked holds the posts in flight and the failed ones, in the order in which they began.
	tracked []*trackedPost
	started int64
	// wellUpTo is the order of the last post at which the gateway is known to have been well.
	wellUpTo  int64
	inFlight  int
	failures  int
	keptSlots int
	open      bool
	// run is how many failures in a row open it.
	run  int
	lost streak
}

// streak counts lost posts that began next to each other, give or take a few.
type streak struct {
	length int
	last   int64
	began  time.Time
}

func (s *streak) add(post *Post) {
	const gap = 3
	if s.length == 0 || post.order > s.last+gap {
		*s = streak{began: post.began}
	}
	s.length, s.last = s.length+1, max(s.last, post.order)
}

type trackedPost struct {
	*Post
	// The rest is set once it has failed.
	failedAt time.Time
	// failedAfter is the order of the last post that had begun by then.
	failedAfter int64
	result      Result
	keepsSlot   bool
}

func (t *trackedPost) failed() bool { return !t.failedAt.IsZero() }

func newBreaker(concurrency, run int) breaker { return breaker{ramp: newRamp(concurrency), run: run} }

func (b *breaker) allows(fresh bool) bool {
	switch {
	case !fresh:
		// A repost passes the breaker: its notice is in doubt already, so a failure adds no doubt.
		return b.inFlight < b.most
	case b.open:
		return b.step == awaitingNotice && b.inFlight < b.most
	}
	return b.inFlight+b.keptSlots < b.slots
}

func (b *breaker) start(now time.Time, fresh bool) *Post {
	b.started++
	b.inFlight++
	post := &Post{order: b.started, began: now, fresh: fresh, probe: fresh && b.open}
	if fresh {
		b.tracked = append(b.tracked, &trackedPost{Post: post})
	}
	if post.probe {
		b.step, b.probing = posting, post
	}
	return post
}

// forget ends a post that says nothing about the gateway's health.
func (b *breaker) forget(now time.Time, post *Post) {
	b.inFlight--
	b.tracked = slices.DeleteFunc(b.tracked, func(t *trackedPost) bool { return t.Post == post })
	if b.probing == post {
		b.awaitNotice(now)
	}
	// The failures on either side of it may now be a run.
	b.judge(now)
}

func (b *breaker) failed(now time.Time, post *Post, result Result) {
	b.inFlight--
	if !post.fresh {
		return
	}
	// One destination keeps one slot, however often it fails.
	keepsSlot := !post.probe && !slices.ContainsFunc(b.tracked, func(t *trackedPost) bool {
		return t.keepsSlot && t.result.To == result.To
	})
	this := b.tracked[slices.IndexFunc(b.tracked, func(t *trackedPost) bool { return t.Post == post })]
	this.failedAt, this.failedAfter, this.result, this.keepsSlot = now, b.started, result, keepsSlot
	if b.failures++; keepsSlot {
		b.keptSlots++
	} else if len(b.tracked) > b.inFlight+b.keptSlots+maxSlotless {
		oldest := slices.IndexFunc(b.tracked, func(t *trackedPost) bool { return t.failed() && !t.keepsSlot })
		b.tracked = slices.Delete(b.tracked, oldest, oldest+1)
		b.failures--
	}
	if b.probing == post {
		b.probeFailed(now)
	}
	b.judge(now)
	b.cause = result.Failure.Detail
}

func (b *breaker) succeeded(now time.Time, post *Post, noticeID string) {
	b.inFlight--
	b.wellUpTo = max(b.wellUpTo, post.order)
	if i, ok := slices.BinarySearchFunc(b.tracked, post.order, func(t *trackedPost, order int64) int { return cmp.Compare(t.order, order) }); ok {
		b.tracked = slices.Delete(b.tracked, i, i+1)
	}
	b.drop(func(t *trackedPost) bool { return t.failed() && t.result.NoticeID == noticeID })

	// Failures that no receipt has explained by now were real. Enough of them were an outage.
	lost, since := b.drop(func(t *trackedPost) bool {
		isLost := t.failed() && t.failedAfter < post.order
		if isLost && t.keepsSlot {
			b.lost.add(t.Post)
		}
		return isLost
	})
	// A hang that is shorter than the timeout never opens the breaker, and shows only as a long streak.
	long := b.lost.length >= max(2*failuresToOpen, b.slots/4)
	if long {
		since = b.lost.began
	}
	if long || lost >= b.threshold() && (b.open || 2*lost >= b.slots) {
		b.lost = streak{}
		b.restart(since, now)
	} else {
		b.grow(post.began)
	}
	if b.probing == post {
		b.awaitNotice(now)
	}
	b.judge(now)
}

// found closes the breaker, because a gateway that is merely slow must not be taken for one that is down.
// The other failures keep their slots. It returns the notice's failed post, if there is one.
func (b *breaker) found(now time.Time, noticeID string) *Post {
	isIts := func(t *trackedPost) bool { return t.failed() && t.result.NoticeID == noticeID }
	i := slices.IndexFunc(b.tracked, isIts)
	if i < 0 {
		return nil
	}
	post := b.tracked[i].Post
	b.drop(isIts)
	if post.probe {
		// A failed probe keeps no slot to give back, so its receipt frees the slot of the oldest failure.
		if i := slices.IndexFunc(b.tracked, func(t *trackedPost) bool { return t.keepsSlot }); i >= 0 {
			b.tracked[i].keepsSlot = false
			b.keptSlots--
		}
	}
	b.wellUpTo = b.started
	b.grow(post.began)
	b.judge(now)
	return post
}

// drop stops tracking the failed posts that match. It returns the slots that they kept, and when the first of those began.
func (b *breaker) drop(matches func(*trackedPost) bool) (kept int, since time.Time) {
	// A healthy route has no failure to look for among its hundreds of posts.
	if b.failures == 0 {
		return 0, time.Time{}
	}
	b.tracked = slices.DeleteFunc(b.tracked, func(t *trackedPost) bool {
		match := matches(t)
		if match {
			b.failures--
		}
		if match && t.keepsSlot {
			if kept++; kept == 1 {
				since = t.began
			}
		}
		return match
	})
	b.keptSlots -= kept
	return kept, since
}

func (b *breaker) threshold() int { return min(b.run, b.most) }

// trip opens the breaker until a read succeeds.
func (b *breaker) trip(now time.Time, cause string) {
	if b.tripped {
		return
	}
	if b.open {
		b.probeFailed(now)
	}
	b.tripped, b.confirmed, b.cause = true, true, cause
	b.judge(now)
}

// judge opens or closes the breaker.
func (b *breaker) judge(now time.Time) {
	open := b.tripped || b.keptSlots >= b.slots || b.hasRun()
	switch {
	case open && !b.open:
		b.beginProbing(now)
	case !open && b.open:
		b.stopProbing()
	}
	b.open = open
}

// hasRun reports whether enough posts in a row have failed, with no later one known to have succeeded.
func (b *breaker) hasRun() bool {
	if b.keptSlots < b.threshold() {
		return false
	}
	run := 0
	for _, t := range b.tracked {
		switch {
		case t.order <= b.wellUpTo || !t.failed():
			run = 0
		case t.keepsSlot:
			if run++; run == b.threshold() {
				return true
			}
		}
	}
	return false
}

func (b *breaker) awaited(now time.Time) (noticeIDs []string) {
	for _, t := range b.tracked {
		if t.result.InDoubt && (b.open || now.Sub(t.failedAt) < awaitFor) {
			noticeIDs = append(noticeIDs, t.result.NoticeID)
		}
	}
	return noticeIDs
}
