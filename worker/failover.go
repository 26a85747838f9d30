package worker

import (
	"context"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// allDownPoll is how often a job asks again while all its routes are down.
const allDownPoll = 100 * time.Millisecond

// firstPermit returns a permit from the first of the gates that is not down, waiting for one until ctx ends.
// Only a pending notice is ever given more than one gate, so failover moves only what is proven unsent.
func firstPermit(ctx context.Context, entry *lifecycle.Entry, gates []*gate) (*permit, bool) {
	w := waiter{fresh: entry.State == notice.Pending, hasSpare: len(gates) > 1, urgent: entry.Urgent}
	if !w.hasSpare {
		return gates[0].enterAtRate(ctx, entry.Text, w)
	}
	gates = preferred(entry, gates)
	for waited := false; ctx.Err() == nil && !gates[0].stopping(); waited = true {
		up := slices.IndexFunc(gates, func(g *gate) bool { return !g.down() })
		if up < 0 {
			sleep(ctx, gates[0].running, allDownPoll)
		} else if granted, ok := gates[up].enterAtRate(ctx, entry.Text, w); ok {
			granted.waited = granted.waited || waited
			return granted, true
		}
	}
	return nil, false
}

// preferred puts last a route that the notice should leave. An automatic resend that met only a rate limit
// stays where it is, as the first route may be the one that dropped it.
func preferred(entry *lifecycle.Entry, gates []*gate) []*gate {
	own, first := slices.IndexFunc(gates, func(g *gate) bool { return g.via.Name == entry.Route }), 0
	if entry.LeavesItsRoute() {
		first = own + 1
	} else if entry.AutoResend > 0 && entry.Fault == gateway.FaultRate {
		first = max(own, 0)
	}
	return slices.Concat(gates[first:], gates[:first])
}
