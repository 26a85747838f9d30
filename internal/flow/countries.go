package flow

import (
	"maps"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/backoff"
)

const (
	// A hold lapses this long after the last fault, because some carriers never confirm a delivery.
	countryHoldLapse = 5 * time.Minute
	// A held notice waits for half as long as the hold has lasted, within these bounds.
	minCountryWait = time.Second
	maxCountryWait = 2 * time.Minute
	// maxCountryProbes is how many probes a hold remembers: enough for all that are made within countryHoldLapse.
	maxCountryProbes = 20
)

// countryHolds is the breaker for messages that the gateway accepts and then fails, for a fault of our
// account or sender. It has one for each country, because such a fault often concerns one alone.
type countryHolds map[string]*countryHold

type countryHold struct {
	// lastReturn is when the job that was put off last comes back.
	lastReturn time.Time
	cause      string
	since      time.Time
	lastFault  time.Time
	// recoveredAt is set once the hold has ended. Faults from before then are ignored.
	recoveredAt time.Time

	probeAt    time.Time
	probeDelay time.Duration
	probes     []string
}

func (h *countryHold) holds(now time.Time) bool {
	return h != nil && h.recoveredAt.IsZero() && now.Sub(h.lastFault) < countryHoldLapse
}

// Message is one that the gateway accepted, as the ledger now knows it.
type Message struct {
	To         string
	AcceptedAt time.Time
	// SenderFault says why it failed, if it did for a fault of our account or sender.
	SenderFault string
}

// SenderFailed takes a country's latest faults, newest first, and how many of them the caller had not seen before.
// If enough recipients have failed to suspect a run, it returns the time from which JudgeCountry needs that country's messages.
func (r *Route) SenderFailed(now time.Time, country string, faults []Message, unseen int) (from time.Time, suspect bool) {
	hold := r.countries[country]
	if hold.holds(now) {
		hold.lastFault, hold.cause = now, faults[0].SenderFault
		return time.Time{}, false
	}
	recipients := map[string]struct{}{}
	for i, fault := range faults {
		if hold != nil && fault.AcceptedAt.Before(hold.recoveredAt) {
			break
		}
		if recipients[fault.To] = struct{}{}; len(recipients) >= failuresToOpen {
			if from, suspect = fault.AcceptedAt, true; i+1 >= unseen {
				break
			}
		}
	}
	return from, suspect
}

// JudgeCountry holds the country if most of those messages failed for a fault of our sender.
func (r *Route) JudgeCountry(now time.Time, country string, messages []Message) {
	failed, others, cause := map[string]struct{}{}, 0, ""
	for _, message := range messages {
		if message.SenderFault == "" {
			others++
		} else {
			failed[message.To], cause = struct{}{}, message.SenderFault
		}
	}
	if len(failed) >= failuresToOpen && len(failed) > others {
		r.countries[country] = &countryHold{
			cause: cause, since: now, lastFault: now, probeAt: now.Add(firstProbeDelay), probeDelay: firstProbeDelay,
		}
	}
}

// Held jobs come back this far apart, so that a large backlog does not go round and round. None waits longer than maxBacklogWait.
const (
	returnGap      = 50 * time.Millisecond
	maxBacklogWait = 10 * time.Minute
)

// HoldsACountry spares the caller from working out a number's country when nothing depends on it.
func (r *Route) HoldsACountry(now time.Time) bool {
	for _, hold := range r.countries {
		if hold.holds(now) {
			return true
		}
	}
	return false
}

// CountryWait returns how long a pending notice to that country must wait. It lets one through now and then, as a probe.
func (r *Route) CountryWait(now time.Time, country, noticeID string) time.Duration {
	hold := r.countries[country]
	switch {
	case !hold.holds(now) || slices.Contains(hold.probes, noticeID):
		return 0
	case now.Before(hold.probeAt):
		wait := min(max(now.Sub(hold.since)/2, minCountryWait), maxCountryWait)
		hold.lastReturn = now.Add(min(max(wait, hold.lastReturn.Add(returnGap).Sub(now)), maxBacklogWait))
		return hold.lastReturn.Sub(now)
	}
	hold.probeDelay = backoff.Next(hold.probeDelay, firstProbeDelay, maxProbeDelay)
	hold.probeAt = now.Add(hold.probeDelay)
	hold.probes = append(hold.probes[max(len(hold.probes)+1-maxCountryProbes, 0):], noticeID)
	return 0
}

// CountryProbes lists the notices whose delivery would end a hold. That the gateway accepts one proves nothing.
func (r *Route) CountryProbes(now time.Time) (noticeIDs []string) {
	for _, hold := range r.countries {
		if hold.holds(now) {
			noticeIDs = append(noticeIDs, hold.probes...)
		}
	}
	return noticeIDs
}

// Delivered ends the hold that the notice probed.
func (r *Route) Delivered(now time.Time, noticeID string) {
	for _, hold := range r.countries {
		if hold.holds(now) && slices.Contains(hold.probes, noticeID) {
			hold.recoveredAt = now
		}
	}
}

func (c countryHolds) hold(now time.Time) string {
	for _, country := range slices.Sorted(maps.Keys(c)) {
		if hold := c[country]; hold.holds(now) {
			return "texts to " + country + " fail: " + hold.cause
		}
	}
	return ""
}
