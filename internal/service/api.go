package service

import (
	"context"

	"github.com/sendonce/sendonce/internal/edge/api"
)

// addAPI claims /v1 even when the API is off, so that a caller is told why.
func (s *Service) addAPI(context.Context) error {
	handler := api.Handler(s.settings.APIToken, s.actions, s.content(), s.log, s.settings.Tokens...)
	s.mux.Handle("/v1", handler)
	s.mux.Handle("/v1/", handler)
	return nil
}

func (s *Service) content() api.Content {
	mailing := map[string]bool{}
	if s.settings.SMTPURL != "" {
		for name := range s.routes.Brands {
			mailing[name] = s.settings.EmailFrom != ""
		}
		for _, brand := range s.settings.Brands {
			mailing[brand.Name] = mailing[brand.Name] || brand.EmailFrom != ""
		}
	}
	return api.Content{Templates: s.templates, Mailing: mailing}
}
