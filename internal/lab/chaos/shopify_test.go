//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const shopifySecret = "chaos-shopify-secret"

var templates = map[string]string{
	"shipped":          "Your order {{ order }} has shipped.{% if tracking_number %} Tracking: {{ tracking_number }}{% endif %}",
	"out_for_delivery": "A driver brings {{ order }} today.",
}

// fulfil posts the webhooks of one of Shopify's fulfillments in any order: its creation, its tracking, a status, and at times its cancellation.
func (r *run) fulfil(_ context.Context, random *rand.Rand) {
	parcel, at := r.apart("fulfillment"), time.Now().Add(-time.Minute).Truncate(time.Second)
	number := uint64(r.parcels.Add(1))
	created := simulator.Fulfillment{ID: number, Order: fmt.Sprint("#", number), Status: "success", Phone: parcel.To, CreatedAt: at, UpdatedAt: at}
	parcel.ID = fmt.Sprint("shopify-", number)
	parcel.Parcel = parcel.ID
	made := func(suffix, text string, by simulator.Fulfillment) Offer {
		n := parcel
		n.ID, n.Text, n.OccurredAt = n.ID+suffix, text, notice.At(by.UpdatedAt)
		return Offer{Notice: n}
	}

	shipped, tracked := made("", "Your order "+created.Order+" has shipped.", created), created
	// A notice whose correction and post are both forgotten finds a text with other words, and rightly waits for a person. The explorer plays that.
	if tracked.UpdatedAt = at.Add(time.Second); r.rollbacksDue > 0 {
		tracked.Carrier = "DHL"
	} else {
		tracked.TrackingNumber = fmt.Sprint("1Z", number)
		shipped.Uncorrected, shipped.Text = shipped.Text, shipped.Text+" Tracking: "+tracked.TrackingNumber
	}
	webhooks, offers, stop := []simulator.Fulfillment{created, tracked}, []Offer{shipped}, &Stop{}
	last := tracked
	last.UpdatedAt = at.Add(2 * time.Second)
	switch random.IntN(3) {
	case 0:
		last.ShipmentStatus = "out_for_delivery"
		offers = append(offers, made("-out_for_delivery", "A driver brings "+created.Order+" today.", last))
	case 1:
		last.Status = "cancelled"
		offers[0].Canceled, offers[0].Withdrawn = true, stop
		offers = append(offers, made("-cancelled", "", last))
		offers[1].To, offers[1].Withdraw = "", true
	default:
		last.ShipmentStatus = "in_transit" // The shop has no such template.
	}

	var posting sync.WaitGroup
	var corrected atomic.Bool
	span := between(random, time.Millisecond, settle/2)
	for _, webhook := range append(webhooks, last, tracked) {
		own, withdraws := fork(random), webhook.Status == "cancelled"
		posting.Go(func() {
			time.Sleep(between(own, 0, span))
			began := time.Now()
			answer := r.postWebhook(parcel.Brand, webhook, own)
			if verb, id, _ := strings.Cut(answer, ": "); id == shipped.ID && verb != "repeated" && webhook != created {
				corrected.Store(true)
				r.count("shopify_update_" + verb)
			}
			if withdraws {
				stop.After = time.Now().Add(stopGrace)
			}
			r.repeatIfForgotten(began, own, func(after Span, random *rand.Rand) {
				if r.postWebhook(parcel.Brand, webhook, random); withdraws {
					stop.lapse(after)
				}
			})
		})
	}
	r.lingering.Go(func() {
		if posting.Wait(); corrected.Load() {
			offers[0].Uncorrected = ""
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.offers = append(r.offers, offers...)
	})
}

// postWebhook tries until a replica takes it, as Shopify does.
func (r *run) postWebhook(brand string, webhook simulator.Fulfillment, random *rand.Rand) (answer string) {
	var err error
	if !r.outlast(firstPause, func() bool {
		defer r.takeTurn()()
		answer, err = webhook.Post(r.t.Context(), r.anyReplica(random).url+"/shopify/"+brand, shopifySecret)
		return err == nil
	}) {
		r.t.Errorf("a webhook of the fulfillment %d was not taken: %v", webhook.ID, err)
	}
	return answer
}
