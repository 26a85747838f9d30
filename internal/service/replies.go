package service

import (
	"context"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/callback"
)

func (s *Service) addReplies(context.Context) error {
	byPath := map[string][]callback.Inbox{}
	for _, route := range s.routes.Routes {
		if reader, ok := route.Gateway.(gateway.ReplyReader); ok {
			byPath[reader.ReplyPath()] = append(byPath[reader.ReplyPath()], callback.Inbox{Route: route, Reader: reader})
		}
	}
	for path, inboxes := range byPath {
		handler := callback.NewReplies(inboxes, s.routes, s.ledger, s.log)
		s.mux.Handle("POST "+path, handler)
		s.mux.Handle("GET "+path, handler)
	}
	return nil
}
