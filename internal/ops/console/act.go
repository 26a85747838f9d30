package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/ops/operator"
)

const (
	consoleOperator = admin + " (console)"
	maxFormBytes    = 4 << 10
)

// An action is asked about on GET and done on POST, at one address.
type action struct {
	name   string
	ledger *ledger.Ledger
	// do returns the notice to show next.
	do func(ctx context.Context, r operator.Request, form url.Values) (ledger.Record, error)
}

func (c *console) actions() []action {
	return []action{
		{"cancel", c.Ledger, func(ctx context.Context, r operator.Request, _ url.Values) (ledger.Record, error) {
			return c.Actions.Cancel(ctx, r)
		}},
		{"resend", c.Ledger, func(ctx context.Context, r operator.Request, _ url.Values) (ledger.Record, error) {
			resend, _, err := c.Actions.Resend(ctx, r, operator.Correction{})
			return resend, err
		}},
		{"resolve", c.Ledger, func(ctx context.Context, r operator.Request, form url.Values) (ledger.Record, error) {
			if form.Get("absent") == "true" && !form.Has("message_id") {
				return c.Actions.ResolveAbsent(ctx, r, form.Has("force"))
			}
			return c.Actions.ResolveSent(ctx, r, form.Get("message_id"), form.Has("force"))
		}},
	}
}

type confirmPage struct {
	noticePage
	Action string
	// Refusal is why the last try changed nothing, and MessageID is what was typed for it.
	Refusal   string
	MessageID string
	// SettlesAt is nil unless the last post could still become a text.
	SettlesAt *time.Time
}

func (a action) confirm(w http.ResponseWriter, r *http.Request) error {
	if user(r) != admin {
		return errReadOnly
	}
	return a.ask(w, r, http.StatusOK, "")
}

func (a action) ask(w http.ResponseWriter, r *http.Request, status int, refusal string) error {
	record, err := a.ledger.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	page := confirmPage{
		noticePage: noticePage{frame: frameFor(r, capital(a.name)+" "+record.ID, ""), Notice: record},
		Action:     a.name, Refusal: refusal, MessageID: r.PostForm.Get("message_id"),
	}
	if record.LastPost != nil {
		if settles := record.LastPost.Add(a.ledger.Timing().Settle); time.Now().Before(settles) {
			page.SettlesAt = &settles
		}
	}
	return render(w, status, "confirm", page)
}

func (c *console) perform(a action) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes); r.ParseForm() != nil {
			return errBadForm
		}
		// Resolving also waits for the gateway.
		ctx, cancel := context.WithTimeout(r.Context(), readTimeout+c.Ledger.Timing().LookupTimeout())
		defer cancel()
		r = r.WithContext(ctx)

		record, err := a.do(ctx, operator.Request{ID: r.PathValue("id"), By: consoleOperator, Confirmed: lifecycle.Facts(r.PostForm.Get("facts"))}, r.PostForm)
		if refusal, ok := errors.AsType[lifecycle.Refusal](err); ok {
			return a.ask(w, r, http.StatusConflict, string(refusal))
		} else if errors.Is(err, operator.ErrBadMessageID) {
			return a.ask(w, r, http.StatusUnprocessableEntity, err.Error())
		} else if err != nil {
			return err
		}
		c.Log.Info("an operator acted", zap.String("action", a.name), zap.String("notice_id", r.PathValue("id")), zap.String("by", consoleOperator))
		http.Redirect(w, r, noticeURL(record.ID)+"?after="+a.name, http.StatusSeeOther)
		return nil
	}
}
