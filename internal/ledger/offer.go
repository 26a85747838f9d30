package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
)

const (
	// textPerStatement bounds the copies of a batch that encoding it makes.
	textPerStatement = 256 << 10
	// firstBusyPause is about what a concurrent offer of the same id takes to commit.
	firstBusyPause = 20 * time.Millisecond
	wakeTimeout    = time.Second
)

// Offer commits the valid offers and answers all in their order. An id that an open transaction has
// offered is tried again for as long as patience allows, and is then Busy. It holds up no other id,
// and no connection is held between the tries.
func (l *Ledger) Offer(ctx context.Context, offers []intake.Offer, patience time.Duration) ([]intake.Result, error) {
	results, err := l.storeOffers(ctx, offers)
	if err != nil {
		return nil, err
	}
	giveUp := time.Now().Add(patience)
	for pause := firstBusyPause; time.Now().Before(giveUp); pause = backoff.Next(pause, firstBusyPause, patience) {
		var busy []intake.Offer
		var places []int
		for i, result := range results {
			if result.Status == intake.Busy {
				busy, places = append(busy, offers[i]), append(places, i)
			}
		}
		if len(busy) == 0 {
			break
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(pause, time.Until(giveUp))):
		}
		again, err := l.storeOffers(ctx, busy)
		if err != nil {
			return nil, err
		}
		for i, result := range again {
			results[places[i]] = result
		}
	}
	return results, nil
}

func (l *Ledger) storeOffers(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
	results := make([]intake.Result, 0, len(offers))
	for len(offers) > 0 {
		count := 0
		for size := 0; count < len(offers) && size < textPerStatement; count++ {
			size += offers[count].Size()
		}
		some, err := intake.Store(ctx, intake.On(l.pool), intake.NotWaiting, offers[:count])
		if err != nil {
			return nil, err
		}
		var queues []string
		for i, result := range some {
			queue := rivertable.QueueOf(offers[i].Brand(), lifecycle.ChannelOf(offers[i].Notice), offers[i].Silent())
			if result.Status == intake.Created && !slices.Contains(queues, queue) {
				queues = append(queues, queue)
			}
		}
		if len(queues) > 0 {
			l.wakeSenders(ctx, queues)
		}
		results, offers = append(results, some...), offers[count:]
	}
	return results, nil
}

// wakeSenders spares new jobs the wait for River's poll. It follows their commit, because a
// transaction that notifies holds a lock on the whole server until its own commit is flushed.
func (l *Ledger) wakeSenders(ctx context.Context, queues []string) {
	ctx, cancel := context.WithTimeout(ctx, wakeTimeout)
	defer cancel()
	// The notices are stored, so a failure must not fail their offer. The poll finds them.
	_, _ = l.pool.Exec(ctx, rivertable.NotifyQueues, queues)
}
