package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

const repliesShown = 10

// customer is what is known of a phone number, apart from its notices.
type customer struct {
	Number  string
	OptOuts []ledger.OptOut
	Lifts   []ledger.Lift
	// KeyLost is set if the opt-outs cannot be read. The rest of a page still holds.
	KeyLost     bool
	Replies     []ledger.Reply
	MoreReplies bool
	// Admin is set for a reader who may change the opt-outs.
	Admin bool
}

func (c *console) readCustomer(r *http.Request, number string) (customer, error) {
	ctx, who := r.Context(), customer{Number: number, Admin: user(r) == admin}
	replies, err := c.Ledger.Replies(ctx, ledger.ReplyFilter{From: number}, repliesShown, "")
	if err != nil {
		return who, err
	}
	who.Replies, who.MoreReplies = replies.Replies, replies.NextCursor != ""
	if who.OptOuts, err = c.Ledger.OptOuts(ctx, number); err == nil {
		who.Lifts, err = c.Ledger.Lifts(ctx, number)
	}
	if who.KeyLost = errors.Is(err, ledger.ErrKeyLost); who.KeyLost {
		err = nil
	}
	return who, err
}

func (who customer) URL() string { return numberURL(who.Number) }

func numberURL(number string) string { return address("/number", url.Values{"to": {number}}) }

// OptOut returns the one that stands for a brand, or nil.
func (who customer) OptOut(brand string) *ledger.OptOut {
	if i := slices.IndexFunc(who.OptOuts, func(o ledger.OptOut) bool { return o.Brand == brand }); i >= 0 {
		return &who.OptOuts[i]
	}
	return nil
}

// Lift returns the end of a brand's last opt-out, or nil.
func (who customer) Lift(brand string) *ledger.Lift {
	if i := slices.IndexFunc(who.Lifts, func(l ledger.Lift) bool { return l.Brand == brand }); i >= 0 {
		return &who.Lifts[i]
	}
	return nil
}

// readNumber reads a number in an address. A + that was not escaped there arrives as a space.
func readNumber(typed string) (string, error) {
	if typed = strings.Map(visible, typed); strings.HasPrefix(typed, " ") {
		typed = "+" + strings.TrimLeft(typed, " +")
	}
	number, err := notice.ParsePhone(typed, "")
	if err != nil {
		return "", errBadNumber
	}
	return number, nil
}

type numberPage struct {
	frame
	Customer customer
	// Brands has the running service's, and any other that the number has opted out of.
	Brands []string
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
	if page.Brands, err = c.brandNames(r.Context()); err != nil {
		return err
	}
	for _, optOut := range page.Customer.OptOuts {
		if !slices.Contains(page.Brands, optOut.Brand) {
			page.Brands = append(page.Brands, optOut.Brand)
		}
	}
	if page.hits, err = c.find(r.Context(), ledger.Filter{To: number}); err != nil {
		return err
	}
	page.frame = frameFor(w, r, phone(number), "")
	return render(w, http.StatusOK, "number", page)
}
