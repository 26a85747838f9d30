// Package dryrun answers offers as the ledger would, and stores nothing.
package dryrun

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/sendonce/sendonce/internal/edge/noticefile"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

// Run remembers what it was offered, so that a file's own repeats and conflicts show.
type Run struct {
	ledger    *ledger.Ledger
	templates *templates.Set
	// brands are the ones that the service has published. Until a service has started, the ledger lists only "default".
	brands []installation.Brand
	// rules are the settings that the service has published, or nil until a service has started.
	rules *installation.Rules
	// created holds a digest of each new notice under a digest of its id, so that millions fit in memory.
	created map[[8]byte]intake.Digest
	untried func()
}

// New needs neither a ledger nor templates, so that a file can be checked where it is made.
// It calls untried at the first template that it cannot try.
func New(ctx context.Context, book *ledger.Ledger, set *templates.Set, untried func()) (d *Run, err error) {
	d = &Run{ledger: book, templates: set, created: map[[8]byte]intake.Digest{}, untried: sync.OnceFunc(untried)}
	if book == nil {
		return d, nil
	}
	if d.brands, err = installation.Of(book).Brands(ctx); err == nil {
		d.rules, err = installation.Of(book).Rules(ctx)
	}
	return d, err
}

var conflict = &notice.FieldError{Field: "id", Problem: "already names a notice with another number, address, brand, text, template or data"}

// Offer answers as the ledger would. If a new notice would wait for a missing brand, template, value or mail server, its Problem says so.
func (d *Run) Offer(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
	results, err := d.askLedger(ctx, offers)
	if err != nil {
		return nil, err
	}
	for i, offer := range offers {
		if results[i].Status == "" {
			results[i] = d.answer(offer)
		}
	}
	return results, nil
}

// askLedger has the SQL function compare the offers whose id is stored. The results of the others stay zero.
func (d *Run) askLedger(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
	results := make([]intake.Result, len(offers))
	var ids []string
	for _, offer := range offers {
		if offer.Refusal == nil || offer.HasValidID() {
			ids = append(ids, offer.Notice.ID)
		}
	}
	if d.ledger == nil || len(ids) == 0 {
		return results, nil
	}
	page, err := readback.Of(d.ledger).List(ctx, readback.Filter{IDs: ids}, len(ids), "")
	if err != nil {
		return nil, err
	}
	stored := map[string]bool{}
	for _, record := range page.Notices {
		stored[record.ID] = true
	}
	var repeats []intake.Offer
	var places []int
	for i, offer := range offers {
		if stored[offer.Notice.ID] {
			repeats, places = append(repeats, offer.OnlyAsRepeat(conflict)), append(places, i)
		}
	}
	answers, err := d.ledger.Offer(ctx, repeats, noticefile.BusyPatience)
	for i, answer := range answers {
		results[places[i]] = answer
	}
	return results, err
}

// answer is for an id that is not stored.
func (d *Run) answer(offer intake.Offer) intake.Result {
	id := offer.Notice.ID
	if offer.Refusal != nil {
		return intake.Result{ID: id, Status: intake.Invalid, Problem: offer.Refusal.Error()}
	}
	sum := sha256.Sum256([]byte(id))
	key := [8]byte(sum[:])
	switch earlier, taken := d.created[key]; {
	case taken && offer.RepeatsDigest(earlier):
		return intake.Result{ID: id, Status: intake.Repeated}
	case offer.LeavesOut("to") && d.rules != nil && !slices.Contains(d.rules.Mailing, offer.Brand()):
		return intake.Result{ID: id, Status: intake.Invalid, Problem: offer.WithoutMail().Error()}
	case taken:
		return intake.Result{ID: id, Status: intake.Conflict, Problem: conflict.Error()}
	}
	d.created[key], offer.Notice.Brand = offer.Digest(), offer.Brand()
	return intake.Result{ID: id, Status: intake.Created, Problem: d.lack(offer.Notice)}
}

// lack says what a new notice would wait for, if anything.
func (d *Run) lack(n notice.Notice) string {
	const waits = "would wait as unconfigured: "
	switch {
	case n.Withdraw || n.AlreadyTold:
		return ""
	case d.rules != nil && !slices.ContainsFunc(d.brands, func(b installation.Brand) bool { return b.Name == n.Brand }):
		return waits + "the service has no brand " + n.Brand
	case d.rules != nil && n.To == "" && !slices.Contains(d.rules.Mailing, n.Brand):
		return waits + "it can only go by email, which is not set up for the brand " + n.Brand
	case n.Template == "":
		return ""
	case d.templates == nil:
		d.untried()
		return ""
	}
	if _, _, err := d.templates.First(n); err != nil {
		return waits + err.Error()
	}
	return ""
}
