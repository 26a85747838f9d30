package lookup

import "sync"

const (
	// leastSought is the fewest messages for which a page is read. A page is a much larger answer than one message.
	leastSought = 4
	// stakeShare lets pages that find nothing add one request to every fifty single reads.
	stakeShare = 1.0 / 50
	// maxSavings caps the saved requests, and so how many are wasted on pages once another app's messages begin to fill the log.
	maxSavings = 200
)

// Budget decides when to try pages of a log in place of single reads. Only a page can show whether the log is
// full of another app's messages, so each is a bet. It is paid from the requests that earlier pages have saved,
// and from a small share of the single reads. The zero value is ready, and safe for concurrent use.
type Budget struct {
	mu    sync.Mutex
	saved float64
	grant sync.Once
}

// ReadSingly notes a read of one message.
func (b *Budget) ReadSingly() { b.add(stakeShare) }

// GrantPage pays for one page, once.
func (b *Budget) GrantPage() { b.grant.Do(func() { b.add(1) }) }

// readPage notes a page that did the work of that many single reads.
func (b *Budget) readPage(found int) { b.add(float64(found - 1)) }

func (b *Budget) add(requests float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.saved = min(b.saved+requests, maxSavings)
}

// affords reports whether a page may be tried for that many messages.
func (b *Budget) affords(sought int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	const rounding = 1e-6
	return b.saved+float64(sought)*stakeShare >= 1-rounding
}
