package lookup

import (
	"cmp"
	"context"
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
)

// Retry repeats a read that failed in a way that may pass.
func Retry(ctx context.Context, request func(context.Context) error) error {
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
