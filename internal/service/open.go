package service

import (
	"context"
	"fmt"
	"io"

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

// OpenLedger connects, and refuses a schema that needs migrating. The caller closes its Pool.
func OpenLedger(ctx context.Context, settings config.Config) (*ledger.Ledger, error) {
	pool, err := postgres.Open(ctx, settings.DatabaseURL, postgres.Options{Pooled: settings.PollOnly})
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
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
