package ledger

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	maxGathered = 1000
	// crowd is how many waiting calls are worth a second statement beside the one that runs.
	crowd = 100
	// gatherTimeout frees every waiting caller when the database stops answering.
	gatherTimeout = 10 * time.Second
)

// gatherer turns concurrent calls into few statements. It has no timer: a lone call
// runs at once, and the calls that arrive meanwhile make the next group.
type gatherer[Call any] struct {
	run func(ctx context.Context, calls []Call)

	mu      sync.Mutex
	waiting []*group[Call]
	runners int
}

type group[Call any] struct {
	calls []Call
	done  chan struct{}
}

// do returns once the call has run. Once queued it cannot be abandoned,
// so a caller never moves on while its write may still land.
func (g *gatherer[Call]) do(ctx context.Context, call Call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	g.mu.Lock()
	if len(g.waiting) == 0 || len(g.waiting[len(g.waiting)-1].calls) == maxGathered {
		g.waiting = append(g.waiting, &group[Call]{done: make(chan struct{})})
	}
	joined := g.waiting[len(g.waiting)-1]
	joined.calls = append(joined.calls, call)
	if g.needsRunner(g.runners) {
		g.runners++
		go g.drain()
	}
	g.mu.Unlock()
	<-joined.done
	return nil
}

func (g *gatherer[Call]) needsRunner(others int) bool {
	return len(g.waiting) > 0 && (others == 0 || others == 1 && len(g.waiting[0].calls) >= crowd)
}

func (g *gatherer[Call]) drain() {
	for next := g.next(); next != nil; next = g.next() {
		ctx, cancel := context.WithTimeout(context.Background(), gatherTimeout)
		g.run(ctx, next.calls)
		cancel()
		close(next.done)
	}
}

func (g *gatherer[Call]) next() *group[Call] {
	// Callers come in bursts. Letting those that are ready run first makes fewer, larger groups.
	runtime.Gosched()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.needsRunner(g.runners - 1) {
		g.runners--
		return nil
	}
	next := g.waiting[0]
	g.waiting = slices.Delete(g.waiting, 0, 1)
	return next
}
