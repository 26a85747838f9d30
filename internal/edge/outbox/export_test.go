package outbox

import (
	"context"

	"go.uber.org/zap"
)

const (
	BatchSize   = batchSize
	MaxCompared = maxCompared
)

// Sweep is one pass of the relay over the waiting rows.
func (o *Outbox) Sweep(ctx context.Context) error {
	return newRelay(o, zap.NewNop()).sweep(ctx, waiting)
}
