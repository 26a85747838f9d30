package service

import (
	"context"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/callback"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/monitor/channel"
)

func (s *Service) addCallbacks(context.Context) error {
	if reader, ok := s.routes.Routes[0].Gateway.(gateway.CallbackReader); ok {
		health := channel.NewReporter(ledger.Callbacks, s.ledger, s.log)
		s.run(health.Run)
		s.mux.Handle("POST "+reader.CallbackPath(), callback.Handler(reader, s.ledger, health, s.log))
	}
	return nil
}
