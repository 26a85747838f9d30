package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/readback"
)

const repliesShown = 10

// phoneFacts is what is known of a phone number, apart from its notices.
type phoneFacts struct {
	Number string
	// Brands has the running service's brands, and any other that the number has opted out of.
	Brands      []string
	OptOuts     []optout.OptOut
	history     optout.History
	Replies     []customer.Reply
	MoreReplies bool
	// Admin is set for a reader who may change the opt-outs.
	Admin bool
}

func (c *console) readCustomer(r *http.Request, number string) (phoneFacts, error) {
	ctx, who := r.Context(), phoneFacts{Number: number, Admin: user(r) == admin}
	replies, err := customer.Of(c.Ledger).Replies(ctx, customer.ReplyFilter{From: number}, repliesShown, "")
	if err != nil {
		return who, err
	}
	who.Replies, who.MoreReplies = replies.Replies, replies.NextCursor != ""
	if who.history, err = customer.Of(c.Ledger).History(ctx, number); err != nil {
		return who, err
	}
	known, err := c.brandNames(ctx)
	who.Brands = who.history.Brands(known)
	who.OptOuts = who.history.OptOuts(number, who.Brands)
	return who, err
}

func (who phoneFacts) URL() string { return numberURL(who.Number) }

func numberURL(number string) string { return address("/number", url.Values{"to": {number}}) }

// Standing is where the number stands with a brand.
func (who phoneFacts) Standing(brand string) optout.Standing {
	return who.history.Standing(who.Number, brand)
}

// Banners are the opt-outs to show. One that holds for every brand, and that none is exempt from, is shown once.
func (who phoneFacts) Banners() []optout.OptOut {
	if i := slices.IndexFunc(who.OptOuts, func(o optout.OptOut) bool { return o.AllBrands }); i >= 0 {
		return who.OptOuts[i : i+1]
	}
	return who.OptOuts
}

// HoldsForAll reports whether an opt-out stands that is not one brand's alone.
func (who phoneFacts) HoldsForAll() bool { return who.history.HoldsForAll() }

func readNumber(typed string) (string, error) {
	number, err := parse.Query.Phone(strings.Map(visible, typed), "")
	if err != nil {
		return "", errBadNumber
	}
	return number, nil
}

type numberPage struct {
	frame
	Customer phoneFacts
	hits
}

func (c *console) number(w http.ResponseWriter, r *http.Request) error {
	number, err := readNumber(r.URL.Query().Get("to"))
	if err != nil {
		return err
	}
	var page numberPage
	if page.Customer, err = c.readCustomer(r, number); err != nil {
		return err
	}
	if page.hits, err = c.find(r.Context(), readback.Filter{To: number}); err != nil {
		return err
	}
	page.frame = frameFor(w, r, phone(number), "")
	return render(w, http.StatusOK, "number", page)
}
