package alarm

import (
	"fmt"

	"github.com/sendonce/sendonce/notice"
)

// home judges a move or a catch-up. Its alarm replaces those of the stalls that it causes.
func (j *judge) home() {
	home := j.Home
	waiting := Selection{State: notice.Pending, Reason: home.Halt}
	lasted := j.Now.Sub(home.Since)
	switch {
	case home.Halt == notice.WaitMoved:
		j.raise(LedgerMoved, "sendonce status", home.Why()+" "+home.Due(), waiting)
	case home.Halt == "" || home.Since.IsZero():
	case home.Problem != "" && j.Now.Sub(home.UnreadSince) >= Grace, lasted >= StallLimit:
		j.raise(CatchUpStalled, "sendonce doctor", fmt.Sprintf("A catch-up has not ended in %s. %s", span(lasted), home.Why()), waiting)
	}
	if loss := home.Loss(); loss != "" {
		j.raise(CommitsLost, "sendonce status", loss)
	}
}
