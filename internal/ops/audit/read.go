package audit

import (
	"context"
	"errors"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lookup"
)

// purgeSample is how many known messages are fetched to see that the log is kept.
const purgeSample = 3

func (a *auditor) readLog(ctx context.Context, from gateway.Gateway, visit func(gateway.Logged) error) (complete bool, err error) {
	if reader, ok := from.(gateway.LogReader); ok {
		return reader.ReadLog(ctx, gateway.LogRead{Since: a.options.Since, Whole: a.options.WholeLog, Retry: lookup.Retry}, visit)
	}
	return true, from.Log(ctx, a.options.Since, visit)
}

// isPurged reports whether the oldest known messages of the window are gone. Unknown ones may then be gone too.
func (a *auditor) isPurged(ctx context.Context, from gateway.Gateway) (bool, error) {
	known, err := lookup.Of(a.Ledger).OldestMessages(ctx, from.Contract(), a.options.Since, purgeSample)
	if err != nil {
		return false, err
	}
	for _, message := range known {
		err := lookup.Retry(ctx, func(ctx context.Context) error {
			_, err := from.Fetch(ctx, message.ID)
			return err
		})
		if !errors.Is(err, gateway.ErrNotFound) {
			return false, err
		}
	}
	return len(known) > 0, nil
}
