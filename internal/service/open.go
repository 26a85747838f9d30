package service

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/migrations"
)

// identifyTimeout is short, because a gateway that is down must not hold up the start.
const identifyTimeout = 3 * time.Second

func (s *Service) open(ctx context.Context) (err error) {
	if s.gateway == nil {
		if s.gateway, err = NewGateway(s.settings); err != nil {
			return err
		}
	}
	if s.theirs != nil {
		s.ledger, err = openLedgerBeside(ctx, s.theirs, s.settings)
	} else {
		s.ledger, err = OpenLedger(ctx, s.settings)
	}
	if err != nil {
		return err
	}
	s.onClose(s.ledger.Pool().Close)
	s.actions = s.newActions()
	// The commands skip this check, so that a restored ledger can always be paused.
	return postgres.CheckGrants(ctx, s.ledger.Pool())
}

func (s *Service) identify(ctx context.Context) error {
	if identifier, ok := s.gateway.(gateway.Identifier); ok {
		ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
		defer cancel()
		if err := identifier.Identify(ctx); err != nil {
			s.log.Warn("the gateway's workspace is unknown, so only these credentials can look up what they post", zap.Error(err))
		}
	}
	return nil
}

// OpenLedger connects, and refuses a database that is unsupported or needs migrating. The caller closes its Pool.
func OpenLedger(ctx context.Context, settings config.Config) (*ledger.Ledger, error) {
	pool, err := postgres.Open(ctx, settings.DatabaseURL, postgres.Options{Pooled: settings.PollOnly})
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	return checkedLedger(ctx, pool, settings)
}

func openLedgerBeside(ctx context.Context, theirs *pgxpool.Pool, settings config.Config) (*ledger.Ledger, error) {
	pool, err := postgres.OpenBeside(ctx, theirs, postgres.Options{Pooled: settings.PollOnly})
	if err != nil {
		return nil, err
	}
	return checkedLedger(ctx, pool, settings)
}

func checkedLedger(ctx context.Context, pool *pgxpool.Pool, settings config.Config) (*ledger.Ledger, error) {
	if err := migrations.Check(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return ledger.New(pool, timing(settings)), nil
}

// NewGateway returns the adapter that the settings choose. It is the only place that knows them all.
func NewGateway(settings config.Config) (gateway.Gateway, error) {
	switch settings.Gateway {
	case "bird":
		return bird.New(bird.Config{APIKey: settings.Bird.APIKey, From: settings.Bird.From, BaseURL: settings.Bird.BaseURL})
	default:
		account := settings.Twilio
		return twilio.New(twilio.Config{
			AccountSID: account.AccountSID, AuthToken: account.AuthToken, APIKey: account.APIKey, APISecret: account.APISecret,
			From: account.From, MessagingServiceSID: account.MessagingServiceSID,
			BaseURL: account.BaseURL, PublicURL: settings.PublicURL,
		})
	}
}

// NewLogger writes one JSON object a line. It never samples, because each line is about another notice.
func NewLogger(to io.Writer, level zapcore.Level) *zap.Logger {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime, encoding.EncodeDuration = zapcore.RFC3339NanoTimeEncoder, zapcore.StringDurationEncoder
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(zapcore.AddSync(to)), level))
}
