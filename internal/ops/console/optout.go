package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// optOutTarget is one brand and one number, as they stand.
type optOutTarget struct {
	Number, Brand string
	// Standing is nil if the brand may text the number.
	Standing *ledger.OptOut
}

func optOutURL(action, number, brand string) string {
	return address("/opt-outs/"+action, url.Values{"to": {number}, "brand": {brand}})
}

// StopsAll is false for an opt-out that was learnt from a refusal, as that route is still asked.
func (t optOutTarget) StopsAll() bool { return t.Standing != nil && t.Standing.Route == "" }

// Facts changes when the opt-out is lifted and made again.
func (t optOutTarget) Facts() string {
	if t.Standing == nil {
		return ""
	}
	return t.Standing.Since.Format(time.RFC3339Nano)
}

// readTarget refuses a brand that does not exist, because an opt-out for a misspelt one would stop nothing.
func (c *console) readTarget(r *http.Request) (t optOutTarget, err error) {
	query := r.URL.Query()
	if t.Number, err = readNumber(query.Get("to")); err != nil {
		return t, err
	}
	t.Brand = cmp.Or(strings.ToLower(strings.TrimSpace(query.Get("brand"))), lifecycle.Default)
	optOuts, err := c.Ledger.OptOuts(r.Context(), t.Number)
	if err != nil {
		return t, err
	}
	t.Standing = customer{OptOuts: optOuts}.OptOut(t.Brand)
	brands, err := c.brandNames(r.Context())
	if err == nil && t.Standing == nil && !slices.Contains(brands, t.Brand) {
		return t, errNoBrand
	}
	return t, err
}

func (c *console) askOptOut(name, title string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		target, err := c.readTarget(r)
		if err != nil {
			return err
		}
		return render(w, http.StatusOK, name, struct {
			frame
			optOutTarget
		}{frameFor(w, r, title, ""), target})
	}
}

func (c *console) addOptOut(w http.ResponseWriter, r *http.Request) error {
	target, err := c.readTarget(r)
	if err != nil {
		return err
	}
	outcome := "The number is opted out."
	// A second click must not replace the opt-out's operator and date.
	if !target.StopsAll() {
		added, err := c.Ledger.AddOptOut(r.Context(), target.Number, target.Brand, operatorName(r))
		if err != nil {
			return err
		}
		if added.Stopped > 0 {
			outcome += " " + plural(int64(added.Stopped), "waiting text was", "waiting texts were") + " stopped."
		}
		c.Log.Info("an operator acted", zap.String("action", "add opt-out"), zap.String("brand", target.Brand), zap.String("by", operatorName(r)))
	}
	return redirect(w, r, numberURL(target.Number), flash{done, outcome})
}

func (c *console) liftOptOut(w http.ResponseWriter, r *http.Request) error {
	target, err := c.readTarget(r)
	if err != nil {
		return err
	}
	if target.Standing != nil {
		if confirmed := r.PostForm.Get("facts"); confirmed != "" && confirmed != target.Facts() {
			return refuse(w, r, numberURL(target.Number), lifecycle.Refusal("the opt-out has changed since you confirmed; look at it again"))
		}
		if _, err := c.Ledger.LiftOptOut(r.Context(), target.Number, target.Brand, operatorName(r)); err != nil {
			return err
		}
		c.Log.Info("an operator acted", zap.String("action", "lift opt-out"), zap.String("brand", target.Brand), zap.String("by", operatorName(r)))
	}
	return redirect(w, r, numberURL(target.Number), flash{done, "The number is no longer opted out. Texts that were stopped are not sent again by themselves."})
}
