package service

import (
	"context"
	"fmt"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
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
		handler := callback.NewReplies(inboxes, s.customers(), s.log)
		s.mux.Handle("POST "+path, handler)
		s.mux.Handle("GET "+path, handler)
	}
	return nil
}

func (s *Service) customers() customer.Store {
	store := customer.Of(s.ledger)
	store.Reader = s.replyReader
	return store
}

// rememberSenders comes before the first post and the first reply, both of which are judged by what it stores.
func (s *Service) rememberSenders(ctx context.Context) error {
	if err := s.customers().Remember(ctx, s.routes.Uses(), !s.noWork); err != nil {
		return fmt.Errorf("store the senders: %w", err)
	}
	return nil
}
