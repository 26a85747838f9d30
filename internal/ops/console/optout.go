package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.uber.org/zap"

	phones "github.com/sendonce/sendonce/internal/phone"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/optout"
)

// optOutTarget is a number with one brand, or with every brand if Brand is empty.
type optOutTarget struct {
	phoneFacts
	Brand string
}

func optOutURL(action, number, brand string) string {
	query := url.Values{"to": {number}}
	if brand != "" {
		query.Set("brand", brand)
	}
	return address("/opt-outs/"+action, query)
}

// Scope names whose texts the page is about.
func (t optOutTarget) Scope() string {
	return optout.OptOut{Brand: t.Brand, AllBrands: t.Brand == ""}.Scope()
}

// Stopped reports whether adding an opt-out would change nothing.
// An opt-out learnt from a gateway's refusal does not count, because the sender that refused is still tried.
func (t optOutTarget) Stopped() bool {
	if t.Brand != "" {
		return t.Standing(t.Brand).Total
	}
	return t.HoldsForAll() && !slices.ContainsFunc(t.Brands, func(brand string) bool { return !t.Standing(brand).Total })
}

// Lifted lists the opt-outs that a lift would end, and Remaining those that it would leave.
func (t optOutTarget) Lifted() []optout.OptOut {
	left := t.Remaining()
	return slices.DeleteFunc(slices.Clone(t.OptOuts), func(o optout.OptOut) bool {
		return slices.ContainsFunc(left, func(l optout.OptOut) bool { return l.Brand == o.Brand })
	})
}

func (t optOutTarget) Remaining() []optout.OptOut {
	lift := t.history.Uses.Lift(t.named())
	return t.history.With(&lift).OptOuts(t.Number, t.Brands)
}

func (t optOutTarget) named() []string { return strings.Fields(t.Brand) }

// Facts changes with each new opt-out, so that a page left open cannot lift an opt-out that came later.
func (t optOutTarget) Facts() int64 { return t.history.LastStop() }

// readTarget refuses a brand that does not exist, because an opt-out for a misspelt one would stop nothing.
func (c *console) readTarget(r *http.Request) (t optOutTarget, err error) {
	query := r.URL.Query()
	number, err := readNumber(query.Get("to"))
	if err != nil {
		return t, err
	}
	t.Brand = strings.ToLower(strings.TrimSpace(query.Get("brand")))
	if t.phoneFacts, err = c.readCustomer(r, number); err == nil && t.Brand != "" && !slices.Contains(t.Brands, t.Brand) {
		return t, errNoBrand
	}
	return t, err
}

type optOutPage struct {
	frame
	Target optOutTarget
}

func (c *console) askOptOut(name, title string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		target, err := c.readTarget(r)
		if err != nil {
			return err
		}
		return render(w, http.StatusOK, name, optOutPage{frameFor(w, r, title, ""), target})
	}
}

func (c *console) addOptOut(w http.ResponseWriter, r *http.Request) error {
	target, err := c.readTarget(r)
	if err != nil {
		return err
	}
	if phones.CanExist(target.Number) != nil {
		return errBadNumber
	}
	added, err := customer.Of(c.Ledger).AddOptOut(r.Context(), target.Number, operatorName(r), target.named()...)
	if err != nil {
		return err
	}
	outcome := "The number is opted out of " + target.Scope() + "."
	if added.Stopped > 0 {
		outcome += " " + plural(int64(added.Stopped), "waiting text was", "waiting texts were") + " stopped."
	}
	c.Log.Info("an operator acted", zap.String("action", "add opt-out"), zap.String("brand", target.Brand), zap.String("by", operatorName(r)))
	return redirect(w, r, numberURL(target.Number), flash{done, outcome})
}

func (c *console) liftOptOut(w http.ResponseWriter, r *http.Request) error {
	target, err := c.readTarget(r)
	if err != nil {
		return err
	}
	confirmed, err := strconv.ParseInt(r.PostForm.Get("facts"), 10, 64)
	if err != nil {
		return errBadForm
	}
	freed, err := customer.Of(c.Ledger).LiftOptOut(r.Context(), customer.Lift{Number: target.Number, By: operatorName(r), Brands: target.named(), Confirmed: confirmed})
	switch {
	case errors.Is(err, customer.ErrNewerStop):
		return refuse(w, r, numberURL(target.Number), err)
	case err != nil:
		return err
	case len(freed) == 0:
		return refuse(w, r, numberURL(target.Number), lifecycle.Refusal("there was no such opt-out to lift"))
	}
	c.Log.Info("an operator acted", zap.String("action", "lift opt-out"), zap.String("brand", target.Brand), zap.String("by", operatorName(r)))
	outcome := "The number is no longer opted out of " + strings.Join(freed, ", ") + "."
	for _, left := range target.Remaining() {
		outcome += " It still is of " + left.Brand + "."
	}
	return redirect(w, r, numberURL(target.Number), flash{done, outcome + " Texts that were stopped are not sent again by themselves."})
}
