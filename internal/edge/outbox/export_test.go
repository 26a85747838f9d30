package outbox

import (
	"context"

	"go.uber.org/zap"
)

const (
	BatchSize   = batchSize
	MaxCompared = maxCompared
)

func always() bool { return true }

// Sweep is one pass of the relay over the waiting rows.
func (o *Outbox) Sweep(ctx context.Context) error {
	return newRelay(o, zap.NewNop(), always).sweepWaiting(ctx)
}

// Reread is the pass over the refused rows that each start makes.
func (o *Outbox) Reread(ctx context.Context) error {
	return newRelay(o, zap.NewNop(), always).sweepRefused(ctx)
}
