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
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

// Each action has one URL: GET shows the page that confirms it, and POST does it.

// maxFormBytes holds the longest text with every byte escaped.
const maxFormBytes = 32 << 10

// asking serves a page that only an admin needs.
func (c *console) asking(handle handler) http.Handler {
	return c.reading(func(w http.ResponseWriter, r *http.Request) error {
		if user(r) != admin {
			return errReadOnly
		}
		return handle(w, r)
	})
}

// acting reads the form. The action outlives its request, because a double click aborts the first.
func (c *console) acting(formBytes int64, limit time.Duration, handle handler) http.Handler {
	return c.answering(func(w http.ResponseWriter, r *http.Request) error {
		if r.Body = http.MaxBytesReader(w, r.Body, formBytes); r.ParseForm() != nil {
			return errBadForm
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), limit)
		defer cancel()
		return handle(w, r.WithContext(ctx))
	})
}

func request(r *http.Request) operator.Request {
	return operator.Request{ID: r.PathValue("id"), By: operatorName(r), Confirmed: lifecycle.Facts(r.PostForm.Get("facts"))}
}

func (c *console) acted(w http.ResponseWriter, r *http.Request, action, shownID, outcome string) error {
	c.Log.Info("an operator acted", zap.String("action", action), zap.String("notice_id", r.PathValue("id")), zap.String("by", operatorName(r)))
	return redirect(w, r, noticeURL(shownID), flash{done, outcome})
}

// refuse leads to the page on which the operator can think again. Any other error is the caller's to return.
func refuse(w http.ResponseWriter, r *http.Request, to string, err error) error {
	if objection, ok := errors.AsType[operator.Objection](err); ok {
		return redirect(w, r, to, flash{objected, sentence(string(objection))})
	}
	if !operator.Refused(err) || errors.Is(err, ledger.ErrNotFound) {
		return err
	}
	return redirect(w, r, to, flash{refused, sentence(err.Error())})
}

type confirmPage struct {
	noticePage
	// Obstacle is why the action is not possible now.
	Obstacle error
}

func (c *console) readConfirm(w http.ResponseWriter, r *http.Request, action string, may func(*lifecycle.Entry) error) (confirmPage, error) {
	page, err := c.readNotice(r)
	if err != nil {
		return confirmPage{}, err
	}
	page.frame = frameFor(w, r, action+" "+page.Notice.ID, "")
	return confirmPage{page, may(page.Notice.Entry)}, nil
}

func (c *console) askCancel(w http.ResponseWriter, r *http.Request) error {
	page, err := c.readConfirm(w, r, "Cancel", (*lifecycle.Entry).MayCancel)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "cancel", page)
}

func (c *console) cancel(w http.ResponseWriter, r *http.Request) error {
	record, err := c.Actions.Cancel(r.Context(), request(r))
	switch {
	case err != nil:
		return refuse(w, r, noticeURL(r.PathValue("id")), err)
	case record.Repeat:
		return redirect(w, r, noticeURL(record.ID), flash{repeated, "It was already canceled."})
	case record.State == notice.NotSent:
		return c.acted(w, r, "cancel", record.ID, "Canceled. It will not be sent.")
	}
	return c.acted(w, r, "cancel", record.ID, "It will not be tried again. An earlier try may still have gone out.")
}

type resolvePage struct {
	confirmPage
	// MessageID and Absent are what the operator last claimed.
	MessageID string
	Absent    bool
}

func (c *console) askResolve(w http.ResponseWriter, r *http.Request) error {
	page, err := c.readConfirm(w, r, "Resolve", (*lifecycle.Entry).MayResolveSent)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	return render(w, http.StatusOK, "resolve", resolvePage{page, query.Get("message_id"), query.Has("absent")})
}

func (c *console) resolve(w http.ResponseWriter, r *http.Request) (err error) {
	var record operator.Acted
	messageID, force := r.PostForm.Get("message_id"), r.PostForm.Get("force") == "true"
	absent := r.PostForm.Get("absent") == "true" && !r.PostForm.Has("message_id")
	claim := url.Values{"message_id": {messageID}}
	if absent {
		claim = url.Values{"absent": {"true"}}
		record, err = c.Actions.ResolveAbsent(r.Context(), request(r), force)
	} else {
		record, err = c.Actions.ResolveSent(r.Context(), request(r), messageID, force)
	}
	switch {
	case err != nil:
		return refuse(w, r, noticeURL(r.PathValue("id"))+"/resolve?"+claim.Encode(), err)
	case record.Repeat:
		return redirect(w, r, noticeURL(record.ID), flash{repeated, "It had been settled already: " + standing(record.State, record.Reason) + "."})
	case record.State.InDoubt():
		return refuse(w, r, noticeURL(record.ID), lifecycle.ErrFactsChanged)
	case record.MessageID == "":
		return c.acted(w, r, "resolve", record.ID, "Resolved as not sent.")
	case record.Entry.ByEmail():
		return c.acted(w, r, "resolve", record.ID, "Resolved: the mail server took the email, as message "+record.MessageID+".")
	case absent:
		return c.acted(w, r, "resolve", record.ID, "Not closed as absent: the gateway’s log has it after all, as message "+record.MessageID+".")
	}
	return c.acted(w, r, "resolve", record.ID, "Resolved: the gateway took the text, as message "+record.MessageID+".")
}
