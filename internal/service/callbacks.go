package service

import (
	"context"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/callback"
	"github.com/sendonce/sendonce/internal/edge/channel"
	"github.com/sendonce/sendonce/internal/installation"
)

func (s *Service) addCallbacks(context.Context) error {
	byPath := map[string][]callback.Receiver{}
	for _, route := range s.routes.Routes {
		if reader, ok := route.Gateway.(gateway.CallbackReader); ok {
			health := channel.NewReporter(installation.CallbacksOf(route.Name), s.ledger, s.log)
			s.run(health.Run)
			byPath[reader.CallbackPath()] = append(byPath[reader.CallbackPath()], callback.Receiver{Route: route, Reader: reader, Health: health})
		}
	}
	for path, receivers := range byPath {
		s.mux.Handle("POST "+path, callback.Handler{Receivers: receivers, Routes: s.routes, Ledger: s.ledger, Log: s.log, Tracer: s.tracer})
	}
	return nil
}
