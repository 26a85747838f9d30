package service

import (
	"context"
	"slices"

	"github.com/sendonce/sendonce/internal/edge/channel"
	"github.com/sendonce/sendonce/internal/edge/shopify"
	"github.com/sendonce/sendonce/internal/installation"
)

// addShopify claims its path even when no brand has a secret, so that a caller is told why.
func (s *Service) addShopify(context.Context) error {
	handler := shopify.Handler{Shops: map[string]shopify.Shop{}, Ledger: s.ledger, Templates: s.templates, Log: s.log}
	mailing := s.rules().Mailing
	for brand, secret := range s.settings.ShopifySecrets() {
		health := channel.NewReporter(installation.ShopifyOf(brand), s.ledger, s.log)
		s.run(health.Run)
		handler.Shops[brand] = shopify.Shop{Secret: secret, Mails: slices.Contains(mailing, brand), Health: health}
	}
	s.mux.Handle("POST "+shopify.Path+"{brand}", handler)
	// Shopify follows no redirect, so a URL that was pasted with a last slash must work as it is.
	s.mux.Handle("POST "+shopify.Path+"{brand}/{$}", handler)
	return nil
}
