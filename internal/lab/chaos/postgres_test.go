//go:build chaos

package chaos

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sendonce/sendonce/internal/lab/privatepg"
)

// rollback is one that has begun. Its Until is set, and done closed, once the server has forgotten.
type rollback struct {
	Rollback
	done chan struct{}
}

// upsetPostgres crashes it or rolls it back, at times again during the catch-up, and returns once sending has resumed.
// Each upset holds sending for ten seconds or more, so on a fixed beat nothing would ever go.
func (r *run) upsetPostgres(ctx context.Context, random *rand.Rand) {
	first, earlier := r.counts()["postgres_crash"] == 0, len(r.rollbacks)
	if (r.offered.Load() || r.rollbacksDue > 0) && !first && r.rollbacksLeft() == 0 {
		return
	}
	upset := r.crashPostgres
	if r.rollbacksLeft() > 0 {
		upset = r.rollBack
	}
	upset(ctx, random)
	if first || random.IntN(3) == 0 {
		sleep(ctx, between(random, 0, settle/2))
		if first || r.rollbacksLeft() == 0 {
			upset = r.crashPostgres
		}
		upset(ctx, random)
		r.count("upset_in_catch_up")
	}
	var signed bool
	upsetAt := time.Now()
	r.await("the catch-up ends", func() (left int) {
		if r.pool.QueryRow(r.t.Context(), `SELECT (halt <> '')::int, coalesce((SELECT forgot IS NOT NULL FROM sendonce.gap ORDER BY id DESC LIMIT 1), false)
			FROM sendonce.standing`).Scan(&left, &signed) != nil {
			return 1 // The pool still holds connections to the last server.
		}
		return left
	})
	r.t.Logf("a catch-up took %s, with %d texts out and %d rollbacks to come", time.Since(upsetAt).Round(time.Second), r.sim.MessageCount(), r.rollbacksLeft())
	for _, b := range r.rollbacks[earlier:] {
		b.Signed = b.Signed || signed
	}
}

func (r *run) rollbacksLeft() int {
	counts := r.counts()
	return r.rollbacksDue - counts["rollback"] - counts["promotion"]
}

func (r *run) crashPostgres(ctx context.Context, random *rand.Rand) {
	assert.NoError(r.t, r.postgres.Crash())
	r.count("postgres_crash")
	sleep(ctx, between(random, 0, time.Second))
	assert.NoError(r.t, r.postgres.Restart(r.t.Context()))
}

// rollBack goes back to a snapshot or, every other time, promotes a standby that has stopped receiving.
func (r *run) rollBack(ctx context.Context, random *rand.Rand) {
	r.steady.Lock()
	defer r.steady.Unlock()
	promote := len(r.rollbacks)%2 == 1
	b := &rollback{Rollback{Span: Span{From: time.Now()}, Signed: promote}, make(chan struct{})}
	r.mu.Lock()
	r.rollbacks = append(r.rollbacks, b)
	r.mu.Unlock()

	name, keep, restore := "rollback", r.postgres.Snapshot, r.postgres.RollBack
	if promote {
		name, keep, restore = "promotion", r.laggingStandby, r.postgres.FailOver
	}
	kept, err := keep(r.t.Context())
	if assert.NoError(r.t, err) {
		sleep(ctx, between(random, time.Second, 3*time.Second))
		assert.NoError(r.t, restore(r.t.Context(), kept))
	}
	// A restore may take longer than Bird keeps its keys, which would otherwise hide a second post.
	r.sim.ExpireKeys()
	b.Until, b.Stragglers = time.Now(), time.Now().Add(stopGrace)
	close(b.done)
	r.count(name)
}

func (r *run) laggingStandby(ctx context.Context) (privatepg.Snapshot, error) {
	standby, err := r.postgres.Follow(ctx)
	if err != nil {
		return privatepg.Snapshot{}, err
	}
	sleep(ctx, time.Second/2)
	return standby.CutOff()
}

// lastRollbackSince returns the latest rollback, if it may forget or have forgotten a commit that was made since that time.
func (r *run) lastRollbackSince(began time.Time) *rollback {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.rollbacks) == 0 {
		return nil
	}
	last := r.rollbacks[len(r.rollbacks)-1]
	select {
	case <-last.done:
		if last.Until.Before(began) {
			return nil
		}
	default:
	}
	return last
}

// repeatIfForgotten is for a deed that was begun at that time, and has just been acknowledged. It does it again after each rollback that may have undone it.
func (r *run) repeatIfForgotten(began time.Time, random *rand.Rand, again func(after Span, random *rand.Rand)) {
	b := r.lastRollbackSince(began)
	if b == nil {
		return
	}
	own := fork(random)
	r.lingering.Go(func() {
		for ; b != nil; b = r.lastRollbackSince(began) {
			<-b.done
			began = time.Now()
			again(b.Span, own)
		}
	})
}

// fork returns a stream for another goroutine.
func fork(random *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(random.Uint64(), 0)) }
