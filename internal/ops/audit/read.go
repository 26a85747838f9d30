package audit

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/sendonce/sendonce/gateway"
)

const (
	// A request is tried this often, with pauses that grow from firstPause to about 8 s in all.
	tries      = 6
	firstPause = 250 * time.Millisecond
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
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstPause, 2
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		err := request(ctx)
		switch failure := gateway.Classify(err); {
		case failure == nil:
		case !gateway.ShouldRetry(err), failure.Fault == gateway.FaultSender:
			err = backoff.Permanent(err)
		case failure.RetryAfter > 0:
			err = slowDown{err, &backoff.RetryAfterError{Duration: failure.RetryAfter}}
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(tries))
	return err
}

// slowDown hands the gateway's Retry-After to the backoff, and keeps the failure's own words.
type slowDown struct {
	error
	pause *backoff.RetryAfterError
}

func (s slowDown) Unwrap() []error { return []error{s.error, s.pause} }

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
