package worker

import (
	"context"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const (
	// maxTwinsInLine keeps many identical notices from filling the workers that other customers need.
	maxTwinsInLine = 8
	minTwinWait    = 100 * time.Millisecond
	// maxTwinWait is under five seconds, past which River leaves a snoozed job to its slower scheduler.
	maxTwinWait = 4 * time.Second
)

// twinLines lets one process's twins post one right after another. The ledger's unique index is what keeps
// two from being in doubt at once; without a line, each would find that out and wait for the next poll.
type twinLines struct {
	mu    sync.Mutex
	lines map[string]*twinLine
}

type twinLine struct {
	head    chan struct{}
	members int
}

// join returns once the entry heads its line, with the function that leaves it. That is nil if the line is full or ctx has ended.
func (t *twinLines) join(ctx context.Context, entry *lifecycle.Entry) (leave func(), waited bool) {
	digest := string(entry.TwinDigest())
	line, place := t.enter(digest)
	if place <= maxTwinsInLine {
		select {
		case line.head <- struct{}{}:
			return func() { <-line.head; t.exit(digest) }, place > 1
		case <-ctx.Done():
		}
	}
	t.exit(digest)
	return nil, true
}

func (t *twinLines) enter(digest string) (line *twinLine, place int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lines == nil {
		t.lines = map[string]*twinLine{}
	}
	if line = t.lines[digest]; line == nil {
		line = &twinLine{head: make(chan struct{}, 1)}
		t.lines[digest] = line
	}
	line.members++
	return line, line.members
}

func (t *twinLines) exit(digest string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lines[digest].members--; t.lines[digest].members == 0 {
		delete(t.lines, digest)
	}
}

// waitForTwin returns nil if no twin is in doubt, and else River's answer. A young doubt
// is likely to end in a moment, so the job comes back the sooner the younger it is.
func (s *sender) waitForTwin(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry) error {
	age, inDoubt, err := s.ledger.TwinDoubtAge(ctx, entry)
	if err == nil && inDoubt && entry.Reason != notice.WaitTwin {
		_, err = s.ledger.Change(ctx, entry.ID, func(e *lifecycle.Entry) error {
			e.Wait(notice.WaitTwin, e.ReadyAt)
			return nil
		})
	}
	if err != nil {
		return s.ledgerDown(ctx, job, err)
	}
	if !inDoubt {
		return nil
	}
	return snooze(ctx, min(max(age/4, minTwinWait), maxTwinWait), "pending: the same text to the same number is in doubt, and this one waits for it.")
}
