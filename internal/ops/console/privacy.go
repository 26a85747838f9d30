package console

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/notice"
)

var errBadContact = problem{http.StatusBadRequest, "That number or address could not be read", "Nothing was changed. Search for the customer above."}

// privacyLinks lead to the export and the erasure of one number or address.
type privacyLinks struct {
	Contact  string
	ReadOnly bool
}

func (l privacyLinks) URL(action string) string {
	return address("/customer/"+action, url.Values{"contact": {l.Contact}})
}

func (p numberPage) Privacy() privacyLinks { return privacyLinks{p.Customer.Number, p.ReadOnly()} }

// An address has no page of its own, so its links are where a search for it leads: among the results, or on its only notice.
func (p searchPage) Privacy() *privacyLinks { return addressLinks(p.Query, p.frame) }
func (p noticePage) Privacy() *privacyLinks { return addressLinks(p.Notice.Email, p.frame) }

func addressLinks(typed string, reader frame) *privacyLinks {
	if email, err := notice.ParseEmail(typed); err == nil && email != "" {
		return &privacyLinks{email, reader.ReadOnly()}
	}
	return nil
}

// storedCustomer is the customer whom a request names, with all that is stored about them.
type storedCustomer struct {
	customer.Export
	Links privacyLinks
	who   customer.Contact
}

// readStored reads what is stored about a customer.
// An erasure passes a nil searchOutbox: it leaves the outbox alone, and must work while that is down.
func (c *console) readStored(r *http.Request, searchOutbox customer.OutboxSearch) (stored storedCustomer, err error) {
	stored.Links.Contact = strings.Map(visible, r.URL.Query().Get("contact"))
	if stored.who, err = customer.ReadContact(parse.Query, stored.Links.Contact, ""); err == nil {
		stored.Export, err = customer.Of(c.Ledger).Export(r.Context(), stored.who, searchOutbox)
	}
	if _, unreadable := errors.AsType[*notice.FieldError](err); unreadable {
		err = errBadContact
	}
	return stored, err
}

// Facts is the seq of the newest notice, so that a page left open cannot cancel a later one.
func (s storedCustomer) Facts() int64 {
	if len(s.Notices) == 0 {
		return 0
	}
	return s.Notices[len(s.Notices)-1].Entry.Seq
}

// Counts words what an erasure would reach.
func (s storedCustomer) Counts() string {
	return plural(int64(len(s.Notices)), "notice", "notices") + " and " + plural(int64(len(s.Replies)), "reply", "replies")
}

func (c *console) exportCustomer(w http.ResponseWriter, r *http.Request) error {
	stored, err := c.readStored(r, c.Actions.SearchOutbox)
	if err != nil {
		return err
	}
	c.Log.Info("an operator acted", zap.String("action", "export customer"), zap.String("by", operatorName(r)))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Disposition", `attachment; filename="customer.json"`)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(stored.Export) // A reader who has left needs no answer.
	return nil
}

type forgetPage struct {
	frame
	Stored storedCustomer
}

func (c *console) askForget(w http.ResponseWriter, r *http.Request) error {
	stored, err := c.readStored(r, nil)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "forget", forgetPage{frameFor(w, r, "Erase the customer", ""), stored})
}

func (c *console) forget(w http.ResponseWriter, r *http.Request) error {
	stored, err := c.readStored(r, nil)
	if err != nil {
		return err
	}
	back := stored.Links.URL("forget")
	switch confirmed, err := strconv.ParseInt(r.PostForm.Get("facts"), 10, 64); {
	case err != nil:
		return errBadForm
	case stored.Facts() > confirmed:
		return redirect(w, r, back, flash{refused, "The customer has had a new notice since you confirmed, so nothing was erased. Look again."})
	}
	gone, err := customer.Of(c.Ledger).ForgetContact(r.Context(), stored.who, operatorName(r))
	if err != nil {
		return err
	}
	c.Log.Info("an operator acted", zap.String("action", "forget customer"), zap.String("by", operatorName(r)))
	outcome := flash{done, "Canceled " + plural(int64(gone.Canceled), "notice", "notices") + ". Erased " +
		plural(int64(gone.Erased), "notice", "notices") + " and " + plural(int64(gone.Replies), "reply", "replies") + "."}
	if len(gone.Left) > 0 {
		outcome = flash{partial, outcome.Text + " Still open, so erase again later: " + strings.Join(gone.Left, ", ") + "."}
	}
	if len(gone.Similar) > 0 {
		outcome.Text += " Not touched, as their number is this one with more digits: " + strings.Join(gone.Similar, ", ") + "."
	}
	return redirect(w, r, back, outcome)
}
