package lifecycle

import (
	"slices"

	"github.com/sendonce/sendonce/notice"
)

// OptOuts is what forbids texts from a notice's brand to its number: the names of the
// routes that were refused by their gateway, and either of the marks below.
type OptOuts []string

// No route can have these names.
const (
	// EveryRoute marks an opt-out from a reply or an operator.
	EveryRoute = "*"
	// KeyLost marks a ledger whose opt-outs cannot be read, or still lack the STOPs that came while they could not.
	KeyLost = "?"
)

// Allow reports whether that route may post. A sender that refused is still asked, as it alone may know of a START.
func (o OptOuts) Allow(route string) bool {
	return len(o) == 0 || slices.Contains(o, route) && !slices.Contains(o, EveryRoute) && !slices.Contains(o, KeyLost)
}

// HonourOptOuts stops a text that none of its routes may post, and reports whether the notice may go on.
// While the opt-outs cannot be read, a pending notice waits.
func (e *Entry) HonourOptOuts(routes []string) bool {
	switch {
	case e.ByEmail || len(e.OptOuts) == 0 || slices.ContainsFunc(routes, e.OptOuts.Allow):
		return true
	case slices.Contains(e.OptOuts, KeyLost):
		e.Lack("the key to the opt-outs is lost or changed, so no number can be checked against them; run `sendonce doctor`")
	default:
		e.StopForOptOut("")
	}
	return false
}

// StopForOptOut is Stop for a customer who has opted out. It leaves a mail alone.
func (e *Entry) StopForOptOut(by string) {
	if !e.ByEmail {
		e.Stop(notice.OptedOut, "the customer has opted out of texts", by)
	}
}

// StopIfOptedOut closes a pending text that no route may post. One in doubt is left to its job, as its receipt may be on the way.
func (e *Entry) StopIfOptedOut(by string) {
	if e.State == notice.Pending && slices.Contains(e.OptOuts, EveryRoute) {
		e.StopForOptOut(by)
	}
}

// OutlivedRefusal reports whether a route that once refused this number has taken the text, as it does after a START.
func (e *Entry) OutlivedRefusal() bool {
	return e.MessageID != "" && e.Reason != notice.OptedOut && slices.Contains(e.OptOuts, e.Route)
}
