package outbox

import (
	"maps"
	"slices"
	"sync"
)

// busyRows are the rows whose notice id an open transaction has offered. Finding that out takes
// a few milliseconds for each, so a separate sweep tries them again, and new rows do not wait behind them.
type busyRows struct {
	mu  sync.Mutex
	ids map[table]map[int64]bool
}

func (b *busyRows) tables() []table {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.ids))
}

func (b *busyRows) in(in table) []int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.ids[in]))
}

// update forgets the rows that were tried, and notes those that were found busy.
func (b *busyRows) update(in table, tried, busy []int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ids[in] == nil {
		b.ids[in] = map[int64]bool{}
	}
	for _, id := range tried {
		delete(b.ids[in], id)
	}
	for _, id := range busy {
		b.ids[in][id] = true
	}
	if len(b.ids[in]) == 0 {
		delete(b.ids, in)
	}
}
