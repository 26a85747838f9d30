// Package dryrun answers offers as the ledger would, and stores nothing.
package dryrun

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

// Run remembers what it was offered, so that a file's own repeats and conflicts show.
type Run struct {
	ledger    *ledger.Ledger
	templates *templates.Set
	// brands are those of the running service. They are unknown, and empty, until one has started.
	brands []installation.Brand
	// rules are the service's too, and nil until one has started.
	rules *installation.Rules
	// known holds the notices that are stored, or would be by now, by id.
	known   map[string]notice.Notice
	untried func()
}

// New needs neither a ledger nor templates, so that a file can be checked where it is made.
// It calls untried at the first template that it cannot try.
func New(ctx context.Context, book *ledger.Ledger, set *templates.Set, untried func()) (d *Run, err error) {
	d = &Run{ledger: book, templates: set, known: map[string]notice.Notice{}, untried: sync.OnceFunc(untried)}
	if book == nil {
		return d, nil
	}
	if d.brands, err = installation.Of(book).Brands(ctx); err == nil {
		d.rules, err = installation.Of(book).Rules(ctx)
	}
	return d, err
}

// Offer gives a created notice a problem if it would wait for the settings.
func (d *Run) Offer(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
	if err := d.readStored(ctx, offers); err != nil {
		return nil, err
	}
	results := make([]intake.Result, len(offers))
	for i, offer := range offers {
		id := offer.Notice.ID
		switch earlier, taken := d.known[id]; {
		case taken && offer.Repeats(earlier):
			results[i] = intake.Result{ID: id, Status: intake.Repeated}
		case offer.Refusal != nil:
			results[i] = intake.Result{ID: id, Status: intake.Invalid, Problem: offer.Refusal.Error()}
		case offer.LeavesOut("to") && d.rules != nil && !slices.Contains(d.rules.Mailing, offer.Brand()):
			results[i] = intake.Result{ID: id, Status: intake.Invalid, Problem: offer.WithoutMail().Error()}
		case taken:
			results[i] = intake.Result{ID: id, Status: intake.Conflict, Problem: "id: already names a notice with another number, address, brand, text, template or data"}
		default:
			offer.Notice.Brand = offer.Brand()
			d.known[id] = offer.Notice
			results[i] = intake.Result{ID: id, Status: intake.Created, Problem: d.lack(offer.Notice)}
		}
	}
	return results, nil
}

func (d *Run) readStored(ctx context.Context, offers []intake.Offer) error {
	var ids []string
	for _, offer := range offers {
		if offer.HasValidID() {
			ids = append(ids, offer.Notice.ID)
		}
	}
	if d.ledger == nil || len(ids) == 0 {
		return nil
	}
	page, err := d.ledger.List(ctx, ledger.Filter{IDs: ids}, len(ids), "")
	for _, r := range page.Notices {
		d.known[r.ID] = r.Compared()
	}
	return err
}

// lack says what a new notice would wait for, if anything.
func (d *Run) lack(n notice.Notice) string {
	const waits = "would wait as unconfigured: "
	switch {
	case len(d.brands) > 0 && !slices.ContainsFunc(d.brands, func(b installation.Brand) bool { return b.Name == n.Brand }):
		return waits + "the service has no brand " + n.Brand
	case n.Template == "":
		return ""
	case d.templates == nil:
		d.untried()
		return ""
	}
	var mail templates.Mail
	var textErr, mailErr error
	if n.Email != "" {
		mail, mailErr = d.templates.Mail(templates.For(n))
	}
	if n.To != "" || mail.Body == "" && mailErr == nil {
		_, textErr = d.templates.Text(templates.For(n))
	}
	if err := cmp.Or(textErr, mailErr); err != nil {
		return waits + err.Error()
	}
	return ""
}
