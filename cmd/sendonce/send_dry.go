package main

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

// dryRun answers offers as the ledger would, and only reads it.
type dryRun struct {
	// ledger is nil without DATABASE_URL, and templates without SENDONCE_TEMPLATES.
	ledger    *ledger.Ledger
	templates *templates.Set
	// brands are those of the running service. They are unknown, and empty, until one has started.
	brands []ledger.Brand
	// rules are the service's too, and nil until one has started.
	rules *ledger.Rules
	// known holds the notices that are stored, or would be by now, by id.
	known map[string]notice.Notice
	// noteUnchecked says, once, that the templates are not tried.
	noteUnchecked func()
}

// withDryRun needs no setting, so that a file can be checked where it is made.
func (env environment) withDryRun(cmd *cobra.Command, act func(*dryRun) error) error {
	settings, err := config.Load(env, 0)
	if err != nil {
		return err
	}
	d := &dryRun{templates: templates.Open(settings.Templates), known: map[string]notice.Notice{}}
	d.noteUnchecked = sync.OnceFunc(func() { cmd.PrintErrln("note: SENDONCE_TEMPLATES is not set, so the templates are not tried") })
	if settings.DatabaseURL == "" {
		cmd.PrintErrln("note: DATABASE_URL is not set, so an id that is already stored counts as new")
		return act(d)
	}
	if d.ledger, err = service.OpenLedger(cmd.Context(), settings); err != nil {
		return err
	}
	defer d.ledger.Pool().Close()
	if d.brands, err = d.ledger.Brands(cmd.Context()); err != nil {
		return err
	}
	if d.rules, err = d.ledger.Rules(cmd.Context()); err != nil {
		return err
	}
	return act(d)
}

func (d *dryRun) offer(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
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

func (d *dryRun) readStored(ctx context.Context, offers []intake.Offer) error {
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
		d.known[r.ID] = notice.Notice{Brand: r.Brand, To: r.To, Email: r.Email, Text: r.Text, Template: r.Template, Data: notice.Data(r.Data)}
	}
	return err
}

// lack says what a new notice would wait for, if anything.
func (d *dryRun) lack(n notice.Notice) string {
	const waits = "would wait as unconfigured: "
	switch {
	case len(d.brands) > 0 && !slices.ContainsFunc(d.brands, func(b ledger.Brand) bool { return b.Name == n.Brand }):
		return waits + "the service has no brand " + n.Brand
	case n.Template == "":
		return ""
	case d.templates == nil:
		d.noteUnchecked()
		return ""
	}
	request := templates.Request{Brand: n.Brand, Name: n.Template, Locale: n.Locale, Data: string(n.Data)}
	var mail string
	var textErr, mailErr error
	if n.Email != "" {
		_, mail, mailErr = d.templates.Mail(request)
	}
	if n.To != "" || mail == "" && mailErr == nil {
		_, textErr = d.templates.Text(request)
	}
	if err := cmp.Or(textErr, mailErr); err != nil {
		return waits + err.Error()
	}
	return ""
}
