package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/internal/edge/shopify"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// fulfil posts the update that has the tracking, and only then the fulfillment's creation. Shopify keeps to no order.
func (s *stage) fulfil(ctx context.Context, scene scene) error {
	now := time.Now()
	created := simulator.Fulfillment{ID: scene.fulfillment, Order: fmt.Sprint(scene.fulfillment), Status: "success", Phone: scene.phone}
	created.CreatedAt, created.UpdatedAt = now.Add(-time.Minute), now.Add(-time.Minute)
	updated := created
	updated.UpdatedAt, updated.TrackingNumber = now, trackingNumber
	for i, webhook := range []simulator.Fulfillment{updated, created} {
		answer, err := webhook.Post(ctx, s.settings.PublicURL+shopify.Path+lifecycle.Default, s.settings.ShopifySecret)
		if err != nil {
			return err
		}
		s.tell(line{now, "Shopify", []string{"update", "creation"}[i], fmt.Sprintf("Its webhook is answered with %q.", answer)})
	}
	return nil
}
