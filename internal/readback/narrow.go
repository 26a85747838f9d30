package readback

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

// Narrow is the part of a Filter with which an alarm lists just the notices that it counted.
type Narrow struct {
	Channel notice.Channel
	Route   string
	// Faults selects the notices whose last failure was any of these.
	Faults []string
	// Due selects the pending notices whose time has come, but for those that wait for a setting.
	Due bool
	// Refused selects the pending notices for which HeldNow holds.
	Refused bool
	// TriedBefore selects the notices in doubt whose first post was before then.
	TriedBefore time.Time
	// Awaiting selects the notices in doubt that wait for any of these. An empty one stands for no lookup yet.
	Awaiting []string
}

// HeldNow holds for a pending notice n whose last refusal still stands.
const HeldNow = `n.reason = 'held' AND (n.held_at IS NULL OR n.held_at > now() - interval '5 minutes' OR n.route = ANY(` + heldRoutes + `))`

func (n Narrow) allows(state notice.State) bool {
	return (state == notice.Pending || !n.Due && !n.Refused) && (state.InDoubt() || n.TriedBefore.IsZero() && len(n.Awaiting) == 0)
}

func (n Narrow) conditions() (all postgres.Conjunction) {
	all.Add(n.Channel != "", `n.channel = @channel`)
	all.Add(n.Route != "", `n.route = @route`)
	all.Add(len(n.Faults) > 0, `n.fault = ANY(@faults::text[])`)
	all.Add(n.Due, `n.ready_at <= now() AND n.reason <> 'unconfigured' AND NOT (`+Silent+` OR `+brandUnknown+`)`)
	all.Add(n.Refused, HeldNow)
	all.Add(!n.TriedBefore.IsZero(), `n.first_post_at < @tried_before`)
	all.Add(len(n.Awaiting) > 0, `coalesce(n.awaiting, '') = ANY(@awaiting::text[])`)
	return all
}

func (n Narrow) addArgs(args pgx.NamedArgs) {
	args["channel"], args["route"], args["faults"], args["tried_before"], args["awaiting"] = n.Channel, n.Route, n.Faults, n.TriedBefore, n.Awaiting
}
