package audit

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/backoff"
)

const (
	// A request is tried this often, with pauses that grow from firstPause to about 8 s in all.
	tries      = 6
	firstPause = 250 * time.Millisecond
	// maxPause is the longest Retry-After that is waited out.
	maxPause = 15 * time.Minute
	// requestTimeout allows for a full page from a slow gateway.
	requestTimeout = 30 * time.Second
	// purgeSample is how many known messages are fetched to see that the log is kept.
	purgeSample = 3
)

func (a *auditor) readLog(ctx context.Context, from gateway.Gateway, visit func(gateway.Logged) error) (complete bool, err error) {
	if reader, ok := from.(gateway.LogReader); ok {
		return reader.ReadLog(ctx, gateway.LogRead{Since: a.options.Since, Whole: a.options.WholeLog, Retry: retry}, visit)
	}
	return true, from.Log(ctx, a.options.Since, visit)
}

// retry repeats a read that failed in a way that may pass.
func retry(ctx context.Context, request func(context.Context) error) error {
	for try := 1; ; try++ {
		bounded, cancel := context.WithTimeout(ctx, requestTimeout)
		err := request(bounded)
		cancel()
		failure := gateway.Classify(err)
		if failure == nil || try == tries || !gateway.ShouldRetry(err) || failure.Fault == gateway.FaultSender || failure.RetryAfter > maxPause {
			return err
		}
		select {
		case <-time.After(cmp.Or(failure.RetryAfter, backoff.Doubled(firstPause, try-1, maxPause))):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// isPurged reports whether the oldest known messages of the window are gone. Unknown ones may then be gone too.
func (a *auditor) isPurged(ctx context.Context, from gateway.Gateway) (bool, error) {
	known, err := a.ledger.OldestMessages(ctx, from.Contract(), a.options.Since, purgeSample)
	if err != nil {
		return false, err
	}
	for _, message := range known {
		err := retry(ctx, func(ctx context.Context) error {
			_, err := from.Fetch(ctx, message.ID)
			return err
		})
		if !errors.Is(err, gateway.ErrNotFound) {
			return false, err
		}
	}
	return len(known) > 0, nil
}
