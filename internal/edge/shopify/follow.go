package shopify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

// Both topics carry the whole fulfillment, and webhooks repeat and come in any order. So each is read alike,
// as what was true at its updated_at, and every step here is safe to repeat.

const author = "Shopify"

var (
	errOtherBrand = errors.New("another brand holds the id")
	// errOvertaken means that another webhook has stored the shipped notice since this one looked.
	errOvertaken = errors.New("another webhook for this parcel is being stored")
)

// store commits what the webhook makes, or the count of why it makes nothing, and says which.
func (h Handler) store(ctx context.Context, r reading) (answer string, err error) {
	if r.skip != "" {
		return h.skip(ctx, r)
	}
	if answer, err = h.follow(ctx, r); errors.Is(err, errOvertaken) {
		answer, err = h.follow(ctx, r)
	}
	if errors.Is(err, errOtherBrand) {
		return h.skip(ctx, r.skipped(installation.SkipOtherBrand, ""))
	}
	return answer, err
}

func (h Handler) follow(ctx context.Context, r reading) (answer string, _ error) {
	if r.isCanceled() {
		return h.withdraw(ctx, r)
	}
	if !r.ships() {
		return h.skip(ctx, r.skipped(installation.SkipNothingToShip, ""))
	}
	status, statusErr := h.wanted(r, r.shipmentStatus())
	sighting := installation.Fulfillment{Unshipped: !r.succeeded()}
	if r.arrived() {
		sighting.ArrivedAt = instant(r.updated())
	}
	if status && r.succeeded() {
		sighting.StatusAt = instant(r.updated())
	}
	seen, err := installation.Of(h.Ledger).SeeFulfillment(ctx, r.brand, string(r.ID), sighting)
	if err != nil {
		return "", err
	}
	if !r.succeeded() {
		return h.skip(ctx, r.skipped(installation.SkipStatus, ""))
	}
	shipped, corrected, err := h.correct(ctx, r, r.parcelID())
	if err != nil {
		return "", err
	}

	arrived := !seen.ArrivedAt.IsZero()
	if arrived && !r.arrived() && !instant(r.updated()).After(seen.ArrivedAt) {
		status = false // Its webhook was overtaken by the arrival's, which may have had no template to replace it with.
	}

	var notices []notice.Notice
	var shippedAt notice.Time
	var trackingErr error
	whyNone := installation.SkipNotInTransit
	switch {
	case shipped != nil:
		record, err := readback.Of(h.Ledger).Get(ctx, shipped.ID)
		if err != nil {
			return "", err
		}
		shippedAt = notice.Time(record.OccurredAt)
		if !arrived && r.tracksAnew(shipped) {
			var wanted bool
			if wanted, trackingErr = h.wanted(r, Tracking); wanted {
				notices = append(notices, r.worded(Tracking, later(r.updated(), shippedAt)))
			}
		}
	case arrived || r.handedOver():
	case !seen.Unshipped && r.updatesOldParcel(h.Ledger.Timing().ExpireAfter):
		whyNone = installation.SkipTooOld
	default:
		if shippedAt = r.created(); seen.Unshipped {
			shippedAt = r.updated()
		}
		notices = append(notices, r.worded(Template, shippedAt))
	}
	// A status is dated no earlier than the shipped notice, so that it ranks after it.
	// If that moves its date, and a newer status has been seen, it is left out.
	if at := later(r.updated(), shippedAt); status && (at == r.updated() || !seen.StatusAt.After(sighting.StatusAt)) {
		notices = append(notices, r.worded(r.shipmentStatus(), at))
	}

	switch {
	case len(notices) > 0:
		answer, err = h.offer(ctx, r, notices)
	case corrected:
		answer = "corrected: " + shipped.ID
	case shipped != nil:
		answer = "repeated: " + shipped.ID
	default:
		answer, err = h.skip(ctx, r.skipped(whyNone, ""))
	}
	// While the templates cannot be read, the rest is stored and Shopify is asked to repeat the webhook.
	return answer, cmp.Or(err, statusErr, trackingErr)
}

// wanted reports whether the brand has that optional template.
func (h Handler) wanted(r reading, template string) (bool, error) {
	file, err := h.Templates.Find(templates.Request{Brand: r.brand, Name: template}, templates.TextPart)
	return file != "", err
}

func (h Handler) withdraw(ctx context.Context, r reading) (answer string, err error) {
	// A notice from a file, or from an earlier release, has the id but no parcel.
	_, err = h.Ledger.Change(ctx, r.parcelID(), func(e *lifecycle.Entry) error {
		if e.Brand == r.brand && e.Parcel == "" {
			e.Stop(notice.Canceled, "its fulfillment was canceled", author)
		}
		return nil
	})
	if err != nil && !errors.Is(err, ledger.ErrNotFound) {
		return "", err
	}
	return h.offer(ctx, r, []notice.Notice{r.withdrawal()})
}

// offer stores the notices in one commit, so that an earlier one cannot go before its replacement is there.
func (h Handler) offer(ctx context.Context, r reading, notices []notice.Notice) (answer string, _ error) {
	offers := make([]intake.Offer, len(notices))
	for i, n := range notices {
		offers[i] = intake.CheckFinal(n)
	}
	results, err := h.Ledger.Offer(ctx, offers, busyPatience)
	if err != nil {
		return "", err
	}
	var answers []string
	for _, result := range results {
		verb := "created"
		switch result.Status {
		case intake.Created:
		case intake.Repeated, intake.Conflict:
			if result.ID == r.parcelID() {
				return "", errOvertaken
			}
			_, corrected, err := h.correct(ctx, r, result.ID)
			if err != nil {
				return "", err
			}
			if verb = "repeated"; corrected {
				verb = "corrected"
			}
		case intake.Invalid:
			if field, _, _ := strings.Cut(result.Problem, ": "); slices.Contains([]string{"to", "email"}, field) {
				return h.skip(ctx, r.skipped(installation.SkipNoContact, r.lack()))
			}
			return h.skip(ctx, r.skipped(installation.SkipUnreadable, result.Problem))
		default:
			return "", errors.New(result.Problem)
		}
		answers = append(answers, verb+": "+result.ID)
	}
	return strings.Join(answers, "\n"), nil
}

// correct gives a stored notice the webhook's data, if that is newer and the notice has not been posted. It returns nil if there
// is no such notice. The change is guarded by the notice's version, so the notice that it returns has the data that will be, or was, posted.
func (h Handler) correct(ctx context.Context, r reading, id string) (stored *lifecycle.Entry, corrected bool, err error) {
	fresh := r.worded(Template, "")
	valid := intake.CheckFinal(fresh).Refusal == nil
	stored, err = h.Ledger.Change(ctx, id, func(e *lifecycle.Entry) error {
		corrected = false
		if e.Brand != r.brand && !e.AlreadyTold {
			return errOtherBrand
		}
		held, older := r.supersedes(e)
		if !older || !valid || !e.MayReword() {
			return nil
		}
		data := e.Data
		if corrected = held != r.parcel(); corrected {
			data = string(fresh.Data)
		}
		e.Amend(data, string(fresh.Metadata), author)
		// This shows the new text while the notice waits. If it fails, the notice's job says what is lacking.
		if text, err := h.Templates.Text(templates.Request{Brand: e.Brand, Name: e.Template, Data: data}); err == nil && !e.ByEmail() {
			e.Render(text)
		}
		return nil
	})
	if errors.Is(err, ledger.ErrNotFound) {
		return nil, false, nil
	}
	return stored, corrected, err
}

// supersedes returns the data that a notice holds, and whether the webhook is newer.
// It is false for a notice that another door made, or that has been erased.
func (r reading) supersedes(e *lifecycle.Entry) (held Parcel, newer bool) {
	var was stamp
	ours := json.Unmarshal([]byte(e.Metadata), &was) == nil && strings.Contains(e.Metadata, `"shopify_updated_at"`) && json.Unmarshal([]byte(e.Data), &held) == nil
	// Shopify's times are whole seconds. Of two webhooks from one second, that with the tracking came later.
	at := instant(r.updated())
	return held, ours && (at.After(was.UpdatedAt) || at.Equal(was.UpdatedAt) && held.TrackingNumber+held.TrackingURL == "" && r.parcel().addsTrackingTo(held))
}

// tracksAnew reports whether the webhook has tracking that came too late for the shipped notice.
func (r reading) tracksAnew(shipped *lifecycle.Entry) bool {
	told, newer := r.supersedes(shipped)
	gone := shipped.State != notice.NotSent || shipped.ResentAs != ""
	return gone && newer && r.parcel().addsTrackingTo(told)
}
