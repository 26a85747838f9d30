package flow_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/flow"
)

// rig steps one route by hand.
type rig struct {
	*flow.Route
	t       *testing.T
	now     time.Time
	notices int
}

func newRig(t *testing.T, concurrency int) *rig {
	return &rig{Route: flow.NewRoute(concurrency, 0), t: t, now: epoch}
}

func (r *rig) pass(d time.Duration) { r.now = r.now.Add(d) }
func (r *rig) state() flow.State    { return r.State(r.now) }

// start waits for a post's turn. It returns nil if no wait would bring one.
func (r *rig) start() *flow.Post {
	for {
		post, due := r.Start(r.now, true)
		if due.IsZero() {
			return post
		}
		r.now = due
	}
}

// fill starts every post that may start.
func (r *rig) fill() (posts []*flow.Post) {
	for post := r.start(); post != nil; post = r.start() {
		posts = append(posts, post)
	}
	return posts
}

// end gives each post a notice of its own, and returns the last one's id.
func (r *rig) end(failure *gateway.Error, posts ...*flow.Post) (id string) {
	r.t.Helper()
	for _, post := range posts {
		require.NotNil(r.t, post)
		r.notices++
		id = strconv.Itoa(r.notices)
		r.End(r.now, post, flow.Result{NoticeID: id, To: id, Receipt: failure == nil, InDoubt: failure == noAnswer, Failure: failure})
	}
	return id
}

func (r *rig) post(count int, failure *gateway.Error) {
	r.t.Helper()
	for range count {
		r.end(failure, r.start())
	}
}

// awaitRead returns how long it took until the breaker asked for a read.
func (r *rig) awaitRead() time.Duration {
	r.t.Helper()
	began := r.now
	for !r.StartRead(r.now) {
		r.pass(100 * ms)
		require.Less(r.t, r.now.Sub(began), time.Minute)
	}
	return r.now.Sub(began)
}

func (r *rig) probe(failure *gateway.Error) time.Duration {
	r.t.Helper()
	waited := r.awaitRead()
	r.EndRead(r.now, nil)
	posts := r.fill()
	require.Len(r.t, posts, 1)
	r.end(failure, posts...)
	return waited
}

func (r *rig) outage() {
	r.t.Helper()
	r.post(5, noAnswer)
	r.probe(nil)
}

func (r *rig) slotsAfter(d time.Duration) int {
	r.pass(d)
	r.post(1, nil)
	return r.state().Slots
}
