package reconcile

import (
	"context"
	"time"
)

func (r *reconciler) tendBill(context.Context, time.Time) error { return nil }
