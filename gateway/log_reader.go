package gateway

import (
	"context"
	"time"
)

// LogReader is a Gateway that can bound and retry a read of its log.
type LogReader interface {
	// ReadLog is Log for a caller that can do without the rest of a long history. It reports
	// whether it visited all that Log would have. It may leave out only messages that are still in the provider's queue.
	ReadLog(ctx context.Context, read LogRead, visit func(Logged) error) (complete bool, err error)
}

// LogRead says how to read a log.
type LogRead struct {
	Since time.Time
	// Whole asks for a complete read, however long the account's history.
	Whole bool
	// Retry, if set, makes each page's request, and may repeat one that fails.
	Retry func(ctx context.Context, request func(context.Context) error) error
}

// Page makes one page's request, through Retry if that is set.
func (r LogRead) Page(ctx context.Context, request func(context.Context) error) error {
	if r.Retry == nil {
		return request(ctx)
	}
	return r.Retry(ctx, request)
}
