package service

import (
	"context"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/tracing"
)

// addTracing never stops a start, because a platform may set OTEL_* for all its programs at once.
func (s *Service) addTracing(ctx context.Context) error {
	var err error
	if s.tracer, err = tracing.New(ctx, s.log); err != nil {
		s.log.Warn("tracing is off", zap.Error(err))
	}
	s.onClose(s.tracer.Close)
	return nil
}
