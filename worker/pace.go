package worker

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/flow"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/segments"
)

// enterAtRate is enter for a route that may have a rate, which all replicas share through the ledger.
// One job at a time books its span and then takes its slot, so an outage cannot pile up bookings to be spent at once.
func (g *gate) enterAtRate(ctx context.Context, text string, w waiter) (*permit, bool) {
	if g.via.Rate == 0 {
		return g.enter(ctx, w)
	}
	booking := g.booking
	if w.urgent {
		booking = g.urgentBooking
	}
	select {
	case booking <- struct{}{}:
		defer func() { <-booking }()
	case <-ctx.Done():
		return nil, false
	}
	if w.hasSpare && g.down() {
		return nil, false
	}
	deadline, _ := ctx.Deadline()
	span := time.Duration(float64(segments.Count(text)) / g.via.Rate * float64(time.Second))
	wait, booked, err := installation.Of(g.config.Ledger).ReserveRate(ctx, g.via.Name, span, time.Until(deadline)-bookingMargin)
	if err != nil && ctx.Err() == nil {
		g.config.Log.Warn("the route's rate could not be read, so nothing is posted", zap.Error(err))
	}
	if !booked {
		// To return at once would spin through the backlog. The next job in line has more time left.
		wait = min(time.Until(deadline), bookingMargin)
	}
	if !sleep(ctx, g.running, wait) || !booked {
		return nil, false
	}
	granted, ok := g.enter(ctx, w)
	if ok {
		granted.waited = true
	}
	return granted, ok
}

// bookingMargin keeps a job from booking a span that would begin only as its wait ends.
const bookingMargin = 100 * time.Millisecond

// down reports whether the route takes no new notice for now because its posts fail.
func (g *gate) down() (down bool) {
	g.with(func(route *flow.Route, _ time.Time) { down = route.Down() })
	return down
}
