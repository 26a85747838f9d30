package worker

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/routing"
	"github.com/sendonce/sendonce/notice"
)

func (s texts) applyRules(e *lifecycle.Entry) (time.Duration, []*routing.Route) {
	if e.State.Closed() || e.State == notice.Unconfirmed {
		return 0, nil
	}
	if detail, blocked := s.rules.Blocked(e.To); blocked {
		e.Block(detail, s.rules.BlockedByCountry(e.To))
	}
	e.Expire()
	if e.State == notice.Sending {
		s.checkDoubt(e)
	}
	if _, known := s.routes.Brands[e.Brand]; !known || e.State != notice.Pending {
		return 0, nil
	}
	choice := s.routes.Serving(e.Brand, e.To)
	if e.OptOuts.Stands() && !e.HonourOptOuts(routing.Senders(choice)...) || !s.render(e) {
		return 0, nil
	}
	if wait := s.waitForTime(e); wait > 0 {
		return wait, nil
	}
	if len(choice) == 0 {
		e.Lack("no route of the brand " + e.Brand + " serves " + cmp.Or(policy.Country(e.To), "a number that belongs to no country"))
	} else {
		e.Supplied()
	}
	return 0, choice
}

// checkDoubt hands the reconciler a sending notice that may have no further attempt.
func (s texts) checkDoubt(e *lifecycle.Entry) {
	var poster gateway.Contract
	if route := s.routes.Poster(e); route != nil {
		poster = route.Gateway.Contract()
	}
	e.HonourOptOuts(e.Poster())
	e.GiveUpIfStuck(poster)
}

// waitForTime holds a pending notice for its send_after or for quiet hours, and returns for how long.
func (s texts) waitForTime(e *lifecycle.Entry) time.Duration {
	now := e.Clock()
	reason, until := notice.WaitSendAfter, e.SendAfter
	if !until.After(now) {
		var quiet bool
		if until, quiet = s.rules.For(e.To).HoldUntil(now, e.TimeZone); !quiet {
			return 0
		}
		reason = notice.WaitQuietHours
	}
	e.Wait(reason, until)
	return until.Sub(now)
}

// mayPost is false for a notice in doubt that may only be looked for.
func (s *sender) mayPost(e *lifecycle.Entry) bool {
	if e.State == notice.Pending {
		return true
	}
	_, quiet := s.rules.For(e.To).HoldUntil(e.Clock(), e.TimeZone)
	return !quiet && !e.Paused && e.OptOuts.Allows(e.Poster()) && s.routes.MayRepost(e)
}

// validFor ends the message's life in the gateway's queue at expiry or when quiet hours begin, but never before it had a chance.
func (s texts) validFor(e *lifecycle.Entry) time.Duration {
	now, end, rules := e.Clock(), e.Expiry(), s.rules.For(e.To)
	// Quiet hours may have begun since the rules were checked.
	if _, quiet := rules.QuietUntil(now, e.TimeZone); quiet {
		end = now
	} else if quiet, ok := rules.NextQuiet(now, e.TimeZone); ok && quiet.Before(end) {
		end = quiet
	}
	return max(end.Sub(now), policy.MinValidity)
}
