package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/ops/operator"
)

// The confirmation's form names each notice that it counted, with its facts. So any replica can take it,
// nothing that arrives later is touched, and to send it twice changes nothing more.

const (
	maxBulk = 20_000
	// maxBulkFormBytes holds that many of the longest ids.
	maxBulkFormBytes = 16 << 20
	// bulkTimeout leaves time to answer within the server's two minutes.
	bulkTimeout = 90 * time.Second
)

type bulkAction struct {
	operator.Bulk
	name, past string
	atOnce     int
	// do reports whether an earlier post may still arrive.
	do func(context.Context, operator.Request) (inDoubt bool, err error)
}

func (c *console) bulkActions() []bulkAction {
	return []bulkAction{
		// Concurrent cancels share statements. One whose notice was posted since the count still stops it.
		{operator.BulkCancel, "cancel", "canceled", 500, func(ctx context.Context, r operator.Request) (bool, error) {
			entry, err := c.Ledger.Cancel(ctx, r.ID, r.By)
			return err == nil && entry.State.InDoubt(), err
		}},
		{operator.BulkResendMissed, "resend", "resent", 8, func(ctx context.Context, r operator.Request) (bool, error) {
			_, _, err := c.Actions.Resend(ctx, r, operator.Correction{})
			return false, err
		}},
	}
}

func (c *console) bulk(a bulkAction) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		f, err := readFilter(r.URL.Query())
		if err != nil {
			return err
		}
		words := strings.Fields(r.PostForm.Get("steps"))
		count := int64(len(words) / 2)
		if count == 0 || count > maxBulk || len(words)%2 != 0 || r.PostForm.Get("count") != number(count) {
			return errBadForm
		}
		var finished, inDoubt, changed atomic.Int64
		group, ctx := errgroup.WithContext(r.Context())
		group.SetLimit(a.atOnce)
		for step := range slices.Chunk(words, 2) {
			group.Go(func() error {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				switch mayArrive, err := a.do(ctx, operator.Request{ID: step[0], By: operatorName(r), Confirmed: lifecycle.Facts(step[1])}); {
				case errors.Is(err, ledger.ErrLocked):
					// It is left unfinished, and must not stop the rest.
				case operator.Refused(err):
					changed.Add(1)
				case err != nil:
					return err
				case mayArrive:
					inDoubt.Add(1)
				default:
					finished.Add(1)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			c.Log.Error("a bulk action was cut short", zap.String("action", a.name), zap.Error(err))
		}
		c.Log.Info("an operator acted", zap.String("action", a.name), zap.Int64("notices", finished.Load()+inDoubt.Load()), zap.String("by", operatorName(r)))
		return redirect(w, r, f.URL(), a.outcome(count, finished.Load(), inDoubt.Load(), changed.Load()))
	}
}

func (a bulkAction) outcome(count, finished, inDoubt, changed int64) flash {
	outcome := flash{done, number(finished) + " of " + number(count) + " " + a.past + "."}
	add := func(n int64, rest string) {
		if n > 0 {
			outcome = flash{partial, outcome.Text + " " + number(n) + rest}
		}
	}
	add(inDoubt, " will not be posted again, but may have gone out.")
	add(changed, " changed after you saw the count, so nothing was done to them.")
	add(count-finished-inDoubt-changed, " could not be finished, as the ledger did not answer in time. It is safe to repeat the action.")
	return outcome
}
