package console

import (
	"net/http"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/notice"
)

type pausePage struct {
	frame
	// Pause is the action asked about, and Paused is how things stand.
	Pause, Paused bool
	Pending       int64
}

func (c *console) askPause(pause bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		status, err := c.Ledger.Status(r.Context())
		if err != nil {
			return err
		}
		return render(w, http.StatusOK, "pause", pausePage{
			frameFor(w, r, capital(pauseVerb(pause))+" sending", ""), pause, status.PausedAt != nil, status.Counts[notice.Pending],
		})
	}
}

func (c *console) setPaused(pause bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := c.Ledger.SetPaused(r.Context(), pause); err != nil {
			return err
		}
		c.Log.Info("an operator acted", zap.String("action", pauseVerb(pause)), zap.String("by", consoleOperator))
		return redirect(w, r, "/", flash{done, "Sending is " + pauseVerb(pause) + "d, on every replica."})
	}
}

func pauseVerb(pause bool) string {
	if pause {
		return "pause"
	}
	return "resume"
}
