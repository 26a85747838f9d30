package ledger

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const (
	// postedWindow covers the seconds in which most of a text's callbacks come.
	postedWindow = 30 * time.Second
	// maxPosted and maxPostedBytes bound the copies to about 20 MB.
	maxPosted      = 8192
	maxPostedBytes = 1024
)

// postedNotices holds a copy of each notice that this process has just posted. The gateway's answer and its
// callbacks come close together. With the copy they take turns, and need neither a read nor a second try.
//
// A copy may be out of date, which is safe: a write is guarded by its version, a receipt that adds nothing to
// a committed copy adds nothing to a later row, and a refusal is decided again on the stored row.
type postedNotices struct {
	// copies is nil until the first callback, so that a shop without callbacks pays nothing.
	copies atomic.Pointer[lru.Cache[string, *postedNotice]]
}

type postedNotice struct {
	at   time.Time
	turn sync.Mutex
	// entry is replaced, and never changed.
	entry *lifecycle.Entry
}

func (p *postedNotices) remember(e *lifecycle.Entry) {
	copies := p.copies.Load()
	if copies != nil && e.Traits().HasReports && len(e.Text)+len(e.Data)+len(e.Mail.Body) <= maxPostedBytes {
		copies.Add(e.ID, &postedNotice{at: time.Now(), entry: new(*e)})
	}
}

func (p *postedNotices) find(id string) *postedNotice {
	if copies := p.copies.Load(); copies != nil {
		if found, ok := copies.Peek(id); ok && time.Since(found.at) < postedWindow {
			return found
		}
	}
	return nil
}

// TakeAnswer stores the receipt with which the gateway answered the post of the notice that was read.
func (l *Ledger) TakeAnswer(ctx context.Context, read *lifecycle.Entry, receipt gateway.Receipt) (*lifecycle.Entry, error) {
	adopt := func(e *lifecycle.Entry) error {
		return e.Adopt(lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromReply})
	}
	if posted := l.posted.find(read.ID); posted != nil {
		return l.changePosted(ctx, posted, adopt)
	}
	return l.ChangeFrom(ctx, read, adopt)
}

// TakeCallback is Change for the adoption of a callback's receipt.
func (l *Ledger) TakeCallback(ctx context.Context, id string, adopt func(*lifecycle.Entry) error) (*lifecycle.Entry, error) {
	if l.posted.copies.Load() == nil {
		copies, _ := lru.New[string, *postedNotice](maxPosted) // Only a size below one fails.
		l.posted.copies.CompareAndSwap(nil, copies)
	}
	if posted := l.posted.find(id); posted != nil {
		return l.changePosted(ctx, posted, adopt)
	}
	return l.Change(ctx, id, adopt)
}

func (l *Ledger) changePosted(ctx context.Context, posted *postedNotice, adopt func(*lifecycle.Entry) error) (*lifecycle.Entry, error) {
	posted.turn.Lock()
	defer posted.turn.Unlock()
	var refusal error
	entry, err := l.ChangeFrom(ctx, posted.entry, func(e *lifecycle.Entry) error {
		refusal = adopt(e)
		return refusal
	})
	if refusal != nil {
		entry, err = l.Change(ctx, posted.entry.ID, adopt)
	}
	if err == nil {
		posted.entry = entry
	}
	if err != nil || entry.State != notice.Accepted {
		l.posted.copies.Load().Remove(posted.entry.ID)
	}
	return entry, err
}
