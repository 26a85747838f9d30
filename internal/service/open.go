package service

import (
	"context"
	"io"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/setup"
)

// identifyTimeout is short, because a gateway that is down must not hold up the start.
const identifyTimeout = 3 * time.Second

func (s *Service) open(ctx context.Context) (err error) {
	if s.routes, err = setup.NewRoutes(s.settings, s.own); err != nil {
		return err
	}
	if s.theirs != nil {
		s.ledger, err = setup.OpenLedgerBeside(ctx, s.theirs, s.settings)
	} else {
		s.ledger, err = setup.OpenLedger(ctx, s.settings)
	}
	if err != nil {
		return err
	}
	s.onClose(s.ledger.Pool().Close)
	s.actions = s.newActions()
	// The commands skip this check, so that a restored ledger can always be paused.
	return postgres.CheckGrants(ctx, s.ledger.Pool())
}

// identify asks through every route, because each adapter stores its own workspace with what it posts.
func (s *Service) identify(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for _, route := range s.routes.Routes {
		asking.Go(func() {
			if err := (lookup.Finder{Ledger: s.ledger, Gateway: route.Gateway}).Identify(ctx); err != nil {
				s.log.Warn("the gateway's workspace is unknown, so only these credentials can look up what they post", zap.String("route", route.Name), zap.Error(err))
			}
		})
	}
	asking.Wait()
	return nil
}

// NewLogger writes one JSON object a line. It never samples, because each line is about another notice.
func NewLogger(to io.Writer, level zapcore.Level) *zap.Logger {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime, encoding.EncodeDuration = zapcore.RFC3339NanoTimeEncoder, zapcore.StringDurationEncoder
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(zapcore.AddSync(to)), level))
}
