package reconcile

import (
	"context"
	"time"
)

func (a *account) readReplies(context.Context, time.Time) error { return nil }

func (r *reconciler) tendReplies(context.Context, time.Time) error { return nil }
