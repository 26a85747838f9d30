package explain

import (
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// Preview is what a resend by hand would do.
type Preview struct {
	To, Text string
	// Warnings say why it might not reach the customer once and at once.
	Warnings []string
}

// PreviewResend tries a resend of the last notice on a copy of the chain. Its error is a lifecycle.Refusal.
func (s Story) PreviewResend(correction lifecycle.Correction) (Preview, error) {
	trial := &lifecycle.Chain{}
	for _, e := range s.Chain.Notices {
		trial.Notices = append(trial.Notices, new(*e))
	}
	last := trial.Last()
	next, err := trial.Resend(last, correction, "", "")
	if err != nil {
		return Preview{}, err
	}
	next.Paused, next.PausedRoutes = last.Paused, last.PausedRoutes
	preview := Preview{To: next.To, Text: next.Text}
	warn := func(holds bool, warning string) {
		if holds {
			preview.Warnings = append(preview.Warnings, warning)
		}
	}
	if reached := trial.Reached(next); reached != nil {
		warn(reached.State == notice.Delivered, "A text has already arrived at this number, so the customer will have it twice.")
		warn(reached.State == notice.Accepted, "A text has already gone to this number, so the customer may get it twice.")
	}
	warn(next.To == last.To && mayHaveArrived(last), "The last text may have arrived, so the customer may get it twice.")
	warn(next.To == last.To && last.Reason == notice.OptedOut, "The customer opted out, so it will be refused unless they have opted in again.")
	switch f := s.forecast(next, next.ReadyAt); {
	case f.blocked != "":
		warn(true, "It will be blocked, and not sent: "+f.blocked+".")
	case f.expires:
		warn(true, "It will not be sent: it expires at "+utc(next.Expiry())+", and may not be posted until "+utc(f.at)+".")
	case f.unrouted:
		warn(true, "It will wait, because the settings lack its brand, or a route for its country.")
	default:
		warn(f.quiet, "It will wait for quiet hours to end, at "+utc(f.at)+".")
		warn(!f.quiet && next.Reason == notice.WaitSendAfter, "It will wait for its send_after time, "+utc(f.at)+".")
		warn(s.pause(next) != "", "It will wait while "+s.pause(next)+".")
		warn(s.hold(next) != "", "It will wait while sending is held: "+s.hold(next)+".")
	}
	return preview, nil
}
