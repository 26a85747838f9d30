package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

const (
	// batchMemory is the most memory that the batches in progress may hold together. A batch's share of it is called its place.
	batchMemory = 16 << 20
	// mostHeld is the memory that a batch of the longest texts takes once it is parsed, however large its JSON was.
	mostHeld = 8 << 20
	// leastHeld is charged to a smaller batch, so that batches leave most of the pool's connections to the rest.
	leastHeld = batchMemory / 4
	// freeBytes of a body are read before it needs a place. So a small batch
	// never waits, and a client that sends next to nothing holds no place.
	freeBytes = notice.MaxJSONBytes

	maxWaiting = 256
	maxWait    = 45 * time.Second
	// readTime starts anew once a batch has its place, because the wait was not the client's doing.
	readTime = time.Minute

	// While others wait, a body that falls maxLag behind minRate, in bytes a second, loses its place.
	minRate   = 1 << 20
	maxLag    = 2 * time.Second
	lagSample = 100 * time.Millisecond
)

var (
	errNoRoom  = newProblem(http.StatusServiceUnavailable, "", "too many large batches are in work; nothing was stored, so send it again")
	errTooSlow = newProblem(http.StatusServiceUnavailable, "", "the body came too slowly while other batches waited; nothing was stored, so send it again")
)

// batchGate bounds the memory of concurrent batches. They get their places in order of arrival.
type batchGate struct {
	memory  *semaphore.Weighted
	waiting atomic.Int64
}

func newBatchGate() *batchGate { return &batchGate{memory: semaphore.NewWeighted(batchMemory)} }

// heldBatch is a batch that has been read whole, and has its place until it is released.
type heldBatch struct {
	offers []intake.Offer
	leave  func()
}

func (b *heldBatch) release() {
	b.offers = nil
	b.leave()
}

func (g *batchGate) read(w http.ResponseWriter, r *http.Request) (*heldBatch, error) {
	source := &meteredBody{Reader: http.MaxBytesReader(w, r.Body, maxBatchBytes)}
	body := bufio.NewReaderSize(source, freeBytes)
	held := &heldBatch{leave: func() {}}
	var err error
	if start, _ := body.Peek(freeBytes); len(start) < freeBytes {
		held.offers, err = readOffers(body)
	} else if held.leave, err = g.enter(r); err == nil {
		endWatch := g.watch(source, http.NewResponseController(w))
		held.offers, err = readOffers(body)
		if endWatch() {
			held.release()
			return nil, errTooSlow
		}
	}
	if err == nil {
		return held, nil
	}
	held.release()
	// Many clients read no answer until they have sent their whole request.
	if _, _ = io.Copy(io.Discard, source); source.failure != nil && !errors.Is(err, errNoRoom) {
		return nil, unreadBody(source.failure)
	}
	return nil, err
}

// enter waits for a place, and returns the function that gives it up.
func (g *batchGate) enter(r *http.Request) (leave func(), err error) {
	weight := int64(mostHeld)
	if r.ContentLength > 0 {
		weight = min(max(r.ContentLength, leastHeld), mostHeld)
	}
	if !g.memory.TryAcquire(weight) {
		ctx, cancel := context.WithTimeout(r.Context(), maxWait)
		defer cancel()
		defer g.waiting.Add(-1)
		if g.waiting.Add(1) > maxWaiting || g.memory.Acquire(ctx, weight) != nil {
			return func() {}, errNoRoom
		}
	}
	return sync.OnceFunc(func() { g.memory.Release(weight) }), nil
}

// watch cuts off a body that lags while others wait. The function that it returns ends
// the watch, and reports whether the body was cut off. Only time spent waiting for the client counts as lag.
func (g *batchGate) watch(body *meteredBody, conn *http.ResponseController) (end func() bool) {
	// A deadline fails only on a connection that has closed, and then so does the read.
	_ = conn.SetReadDeadline(time.Now().Add(readTime))
	ended, cut := make(chan struct{}), make(chan bool, 1)
	go func() {
		samples := time.NewTicker(lagSample)
		defer samples.Stop()
		for lag := time.Duration(0); lag < maxLag || g.waiting.Load() == 0; {
			select {
			case <-ended:
				cut <- false
				return
			case <-samples.C:
			}
			if body.reading.Load() {
				lag += lagSample
			}
			lag = min(max(lag-time.Duration(body.arrived.Swap(0))*time.Second/minRate, 0), maxLag)
		}
		_ = conn.SetReadDeadline(time.Now())
		cut <- true
	}()
	return func() bool {
		close(ended)
		return <-cut
	}
}

// meteredBody shows another goroutine how a body arrives, and keeps the error that ended it early.
type meteredBody struct {
	io.Reader
	reading atomic.Bool
	arrived atomic.Int64
	failure error
}

func (b *meteredBody) Read(into []byte) (int, error) {
	if b.failure != nil {
		return 0, b.failure
	}
	b.reading.Store(true)
	defer b.reading.Store(false)
	count, err := b.Reader.Read(into)
	if b.arrived.Add(int64(count)); err != nil && !errors.Is(err, io.EOF) {
		b.failure = err
	}
	return count, err
}
