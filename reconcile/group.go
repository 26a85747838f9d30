package reconcile

import (
	"errors"
	"slices"
	"sync"
)

// group runs tasks side by side, and keeps each different error. The zero value has no limit.
type group struct {
	slots chan struct{}
	tasks sync.WaitGroup

	mu   sync.Mutex
	errs []error
}

// maxErrors bounds what a pass reports when thousands of writes fail.
const maxErrors = 10

func groupOf(limit int) *group { return &group{slots: make(chan struct{}, limit)} }

func (g *group) Go(task func() error) {
	if g.slots != nil {
		g.slots <- struct{}{}
	}
	g.tasks.Go(func() {
		if g.slots != nil {
			defer func() { <-g.slots }()
		}
		err := task()
		g.mu.Lock()
		defer g.mu.Unlock()
		if err != nil && len(g.errs) < maxErrors && !slices.ContainsFunc(g.errs, func(kept error) bool { return kept.Error() == err.Error() }) {
			g.errs = append(g.errs, err)
		}
	})
}

func (g *group) Wait() error {
	g.tasks.Wait()
	return errors.Join(g.errs...)
}
