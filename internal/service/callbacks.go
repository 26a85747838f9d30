package service

import (
	"context"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/callback"
)

func (s *Service) addCallbacks(context.Context) error {
	if reader, ok := s.gateway.(gateway.CallbackReader); ok {
		s.mux.Handle("POST "+reader.CallbackPath(), callback.Handler(reader, s.ledger, s.log))
	}
	return nil
}
