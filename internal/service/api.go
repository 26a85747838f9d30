package service

import (
	"context"

	"github.com/sendonce/sendonce/internal/edge/api"
)

// addAPI claims /v1 even when the API is off, so that a caller is told why.
func (s *Service) addAPI(context.Context) error {
	content := api.Content{Templates: s.templates, Mailing: s.rules().Mailing}
	handler := api.Handler(s.settings.APIToken, s.actions, content, s.log, s.settings.Tokens...)
	s.mux.Handle("/v1", handler)
	s.mux.Handle("/v1/", handler)
	return nil
}
