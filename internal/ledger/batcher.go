package ledger

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	maxBatch = 1000
	// secondRunnerAt is how many waiting calls are worth a second statement beside the one that runs.
	secondRunnerAt = 300
	// batchTimeout frees every waiting caller when the database stops answering.
	batchTimeout = 10 * time.Second
)

// batcher turns concurrent calls into few statements. A call that finds it idle runs at once,
// and the calls that arrive meanwhile, or while it lingers, make the next batch.
type batcher[Call any] struct {
	run func(ctx context.Context, calls []Call)
	// linger is how long the batch after these calls may fill. A statement costs Postgres as much as some twenty rows do.
	linger func(calls []Call) time.Duration

	mu      sync.Mutex
	waiting []*batch[Call]
	runners int
}

type batch[Call any] struct {
	calls []Call
	done  chan struct{}
}

// do returns once the call has run. Once queued it cannot be abandoned,
// so a caller never moves on while its write may still land.
func (b *batcher[Call]) do(ctx context.Context, call Call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.mu.Lock()
	if len(b.waiting) == 0 || len(b.waiting[len(b.waiting)-1].calls) == maxBatch {
		b.waiting = append(b.waiting, &batch[Call]{done: make(chan struct{})})
	}
	joined := b.waiting[len(b.waiting)-1]
	joined.calls = append(joined.calls, call)
	if b.needsRunner(b.runners) {
		b.runners++
		go b.drain()
	}
	b.mu.Unlock()
	<-joined.done
	return nil
}

func (b *batcher[Call]) needsRunner(others int) bool {
	return others == 0 && b.nextSize() > 0 || others == 1 && b.nextSize() >= secondRunnerAt
}

func (b *batcher[Call]) nextSize() int {
	if len(b.waiting) == 0 {
		return 0
	}
	return len(b.waiting[0].calls)
}

func (b *batcher[Call]) drain() {
	for next := b.next(); next != nil; next = b.next() {
		ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
		linger := b.linger(next.calls) // A save clears the changes that this reads.
		b.run(ctx, next.calls)
		cancel()
		close(next.done)
		time.Sleep(linger)
	}
}

func (b *batcher[Call]) next() *batch[Call] {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Callers come in bursts. Letting those that are ready run first makes fewer, larger batches.
	for had := -1; had != b.nextSize(); {
		had = b.nextSize()
		b.mu.Unlock()
		runtime.Gosched()
		b.mu.Lock()
	}
	if !b.needsRunner(b.runners - 1) {
		b.runners--
		return nil
	}
	next := b.waiting[0]
	b.waiting = slices.Delete(b.waiting, 0, 1)
	return next
}
