package policy

import (
	"cmp"
	"time"

	"github.com/nyaruka/phonenumbers"

	"github.com/sendonce/sendonce/notice"
)

// AutoZone is the setting that reads each customer's zone from their number.
const AutoZone = "auto"

// ZoneSource says how a customer's zone is known.
type ZoneSource int

const (
	// FromSettings is the shop's zone, or UTC where AutoZone finds none.
	FromSettings ZoneSource = iota
	FromNumber
	FromNotice
)

// For returns the rules for texts to that E.164 number, whose zone may follow from it.
func (r Rules) For(to string) Rules {
	r.to = to
	return r
}

// Zones returns the zones whose quiet hours hold a text: the named one, else the number's under AutoZone,
// else the shop's. There is at least one, and several only from a number. An unknown name counts as none.
func (r Rules) Zones(name string) ([]*time.Location, ZoneSource) {
	if name != "" {
		if zone, err := notice.Zone(name); err == nil {
			return []*time.Location{zone}, FromNotice
		}
	}
	if r.Auto {
		if zones := ZonesOf(r.to); len(zones) > 0 {
			return zones, FromNumber
		}
	}
	return []*time.Location{cmp.Or(r.Zone, time.UTC)}, FromSettings
}

// ZonesOf returns the zones in which an E.164 number may be. A worldwide number has none.
func ZonesOf(e164 string) []*time.Location {
	names, err := phonenumbers.GetTimezonesForPrefix(e164)
	if err != nil {
		return nil
	}
	zones := make([]*time.Location, 0, len(names))
	for _, name := range names {
		if name == phonenumbers.UNKNOWN_TIMEZONE {
			continue
		}
		if zone, err := notice.Zone(name); err == nil {
			zones = append(zones, zone)
		}
	}
	return zones
}

// night is quiet hours for a customer who may be in any of several zones. It lasts until it is day in all of them
// or, if they share no daytime, in as many of them as ever have day at once.
type night struct {
	hours QuietHours
	zones []*time.Location
}

// awake counts the zones in which it is day.
func (n night) awake(t time.Time) (count int) {
	for _, zone := range n.zones {
		if !n.hours.covers(t.In(zone)) {
			count++
		}
	}
	return count
}

// next returns the first instant after t at which quiet hours begin or end in any of the zones.
func (n night) next(t time.Time) (edge time.Time) {
	for _, zone := range n.zones {
		local := t.In(zone)
		if own := n.hours.first(!n.hours.covers(local), local); edge.IsZero() || own.Before(edge) {
			edge = own
		}
	}
	return edge
}

// best is the most zones in which it is day at once, within a day from t and for long enough to post.
func (n night) best(t time.Time) int {
	best := max(1, n.awake(t))
	for end := t.Add(day); best < len(n.zones) && t.Before(end); {
		t = n.next(t)
		if awake := n.awake(t); awake > best && n.awake(t.Add(MinValidity)) >= awake {
			best = awake
		}
	}
	return best
}

// end returns the earliest instant from t on that is not quiet.
func (n night) end(t time.Time) time.Time {
	for best := n.best(t); n.awake(t) < best; {
		t = n.next(t)
	}
	return t
}

// start returns the first instant after t at which quiet hours begin in one of the zones. t is not quiet.
func (n night) start(t time.Time) time.Time {
	for awake := n.awake(t); ; {
		if t = n.next(t); n.awake(t) <= awake {
			return t
		}
	}
}
