package ledger

import "time"

// This file says how long a call waits for others to share its statement.

const (
	// After a batch of busyLoads, more are sure to come.
	busyLoads  = 10
	loadLinger = 3 * time.Millisecond
	// A send waits twice, so a twentieth of its gateway's time costs the rate about a tenth.
	gatewayShare = 20
	// Callbacks keep the process busy while sends wait, so each can lengthen the wait at little cost to the rate.
	callbackLinger = 200 * time.Microsecond
	maxLinger      = 20 * time.Millisecond
)

func lingerAfterLoads(calls []*load) time.Duration {
	if len(calls) < busyLoads {
		return 0
	}
	return loadLinger
}

// lingerAfterSaves grows with the time that the gateway takes. A slow one spreads the sends out, so that few would meet by chance.
func lingerAfterSaves(calls []*save) time.Duration {
	var sends, callbacks time.Duration
	for _, call := range calls {
		sends = max(sends, call.entry.Unsaved.AnsweredIn/gatewayShare)
		if call.advances() {
			callbacks += callbackLinger
		}
	}
	return min(sends+callbacks, maxLinger)
}
