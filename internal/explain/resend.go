package explain

import (
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// Preview is what a resend by hand would do.
type Preview struct {
	// Resend is the notice that would be made.
	Resend *lifecycle.Entry
	// Warnings say why it might not reach the customer once and at once.
	Warnings []string
}

func (p *Preview) warn(holds bool, warning string) {
	if holds {
		p.Warnings = append(p.Warnings, warning)
	}
}

// PreviewResend tries a resend of the chain's outcome on a copy of the chain. Its error is a lifecycle.Refusal.
// optOuts are those of the number that the resend would text.
func (s Story) PreviewResend(correction lifecycle.Correction, optOuts optout.Standing) (Preview, error) {
	trial := &lifecycle.Chain{}
	for _, e := range s.Chain.Notices {
		trial.Notices = append(trial.Notices, new(*e))
	}
	last := trial.Outcome()
	next, err := trial.Resend(last, correction, "", "")
	if err != nil {
		return Preview{}, err
	}
	next.SupposeRead(last, optOuts)
	p := Preview{Resend: next}
	switch reached := trial.Reached(next); {
	case reached == nil || reached.ByEmail():
		p.warn(trial.Mailed(), "An email has already gone to this customer, so they may be told twice.")
	case reached.State == notice.Delivered:
		p.warn(true, "A text has already arrived at this number, so the customer will have it twice.")
	default:
		p.warn(true, "A text has already gone to this number, so the customer may get it twice.")
	}
	if warning := UnprovedWarning(trial, next); warning != "" {
		p.Warnings = append(p.Warnings, warning)
	}
	p.warn(next.To == last.To && mayHaveArrived(last), "The last text may have arrived, so the customer may get it twice.")
	p.warn(next.To == last.To && last.Reason == notice.OptedOut && !optOuts.Stands() && !last.LastPost.IsZero() && last.OptOuts.Lift == nil,
		"The customer opted out, so it will be refused unless they have opted in again.")
	p.warn(last.Overtaken(), "It may be out of date, because "+movedOn+".")
	s.warnOfRules(&p)
	return p, nil
}

// UnprovedWarning is for a resend that follows an operator's "not sent". It is empty for any other.
func UnprovedWarning(chain *lifecycle.Chain, resend *lifecycle.Entry) string {
	if unproved := chain.Unproved(resend); unproved != nil {
		return "It was never proved that " + unproved.ID + " was not sent, so the customer may be told twice."
	}
	return ""
}

func (s Story) warnOfRules(p *Preview) {
	next := p.Resend
	switch f := s.forecast(next, next.ReadyAt); {
	case f.blocked != "":
		p.warn(true, "It will be blocked, and not sent: "+f.blocked+".")
	case f.optedOut:
		_, fallback := teller{Story: s}.fallback(next, time.Time{})
		p.warn(true, OptOutWarning(next)+fallback)
	case f.expires:
		p.warn(true, "It will not be sent: it expires at "+utc(next.Expiry())+", and may not be sent until "+utc(f.at)+".")
	case s.lacksBrand(next):
		p.warn(true, "It will wait, because its brand is not in the settings.")
	case f.unrouted && next.ByEmail():
		p.warn(true, "It will wait, because "+noMailing+".")
	case f.unrouted:
		p.warn(true, "It will wait, because its brand has no route for its country.")
	default:
		p.warn(next.Words() == "", "It has no text yet. It will be worded from the template "+next.Template+", and will wait if that fails.")
		p.warn(f.quiet, "It will wait for quiet hours to end, at "+utc(f.at)+".")
		p.warn(!f.quiet && next.Reason == notice.WaitSendAfter, "It will wait for its send_after time, "+utc(f.at)+".")
		p.warn(s.pause(next) != "", "It will wait while "+s.pause(next)+".")
		p.warn(s.hold(next) != "", "It will wait while sending is held: "+s.hold(next)+".")
	}
}
