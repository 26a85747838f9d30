package templates

import (
	"io/fs"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// coarsestClock is the coarsest step in which a file system records times. A file may change twice within it and keep its time.
	coarsestClock = 2 * time.Second
	// longestTrust is how long an entry is used before the file is read again. That catches a change that kept the file's time and size.
	longestTrust = time.Second
)

// cache keeps what was made from a file or folder until that changes. Using it costs one stat.
type cache[T any] struct {
	mu      sync.RWMutex
	entries map[string]cached[T]
	// changes counts each time that a path was found new, different or unreadable.
	changes atomic.Uint64
}

type cached[T any] struct {
	value  T
	info   fs.FileInfo
	readAt time.Time
}

func (c cached[T]) current(info fs.FileInfo) bool {
	return c.info != nil && os.SameFile(c.info, info) && c.info.Size() == info.Size() && c.info.ModTime().Equal(info.ModTime()) &&
		c.readAt.Sub(info.ModTime()).Abs() > coarsestClock && time.Since(c.readAt) < longestTrust
}

// get returns the cached value if it is sure to be current. Otherwise it calls read, and passes it the previous value.
func (c *cache[T]) get(root fs.FS, path string, read func(info fs.FileInfo, last T) (T, error)) (value T, err error) {
	now := time.Now()
	c.mu.RLock()
	entry, known := c.entries[path]
	c.mu.RUnlock()
	info, err := fs.Stat(root, path)
	if err == nil {
		if entry.current(info) {
			return entry.value, nil
		}
		value, err = read(info, entry.value)
	}
	if readable := err == nil; readable != known || readable && !reflect.DeepEqual(value, entry.value) {
		c.changes.Add(1)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		delete(c.entries, path)
		return value, err
	}
	if c.entries == nil {
		c.entries = map[string]cached[T]{}
	}
	c.entries[path] = cached[T]{value, info, now}
	return value, nil
}
