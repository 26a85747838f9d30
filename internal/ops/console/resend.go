package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// A correction is typed on one page and confirmed on the next, which shows the number as it was read.

// A browser sends every line break of a form as CR LF.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func typedCorrection(form url.Values) operator.Correction {
	return operator.Correction{To: form.Get("to"), Text: lineBreaks.Replace(form.Get("text"))}
}

// correctionQuery leaves out what is not corrected.
func correctionQuery(to, text string) url.Values {
	query := url.Values{}
	for name, value := range map[string]string{"to": to, "text": text} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

type resendPage struct {
	confirmPage
	Correction lifecycle.Correction
	Preview    explain.Preview
}

func (p resendPage) CorrectURL() string {
	return address("/notices/"+p.Notice.ID+"/correct", correctionQuery(p.Correction.To, p.Correction.Text))
}

func (c *console) askResend(w http.ResponseWriter, r *http.Request) error {
	correction, err := typedCorrection(r.URL.Query()).Read()
	if err != nil {
		return errBadLink
	}
	page := resendPage{Correction: correction}
	if page.confirmPage, err = c.readConfirm(w, r, "Resend", (*lifecycle.Entry).MayResend); err != nil {
		return err
	}
	if page.Obstacle == nil {
		optOuts := page.Notice.Entry.OptOuts
		if correction.To != "" {
			history, err := customer.Of(c.Ledger).History(r.Context(), correction.To)
			if err != nil {
				return err
			}
			optOuts = history.Standing(correction.To, page.Notice.Brand)
		}
		page.Preview, page.Obstacle = page.Story.PreviewResend(correction, optOuts)
	}
	return render(w, http.StatusOK, "resend", page)
}

func (c *console) resend(w http.ResponseWriter, r *http.Request) error {
	id, typed := r.PathValue("id"), typedCorrection(r.PostForm)
	original, err := readback.Of(c.Ledger).Get(r.Context(), id)
	if err != nil {
		return err
	}
	resend, created, err := c.Actions.Resend(r.Context(), request(r), typed)
	if err != nil {
		return refuse(w, r, noticeURL(id), err)
	}
	// If a resend existed already, Actions.Resend has compared only the corrected fields with it. The others are compared here.
	otherNumber := resend.To != original.To || resend.Channel != original.Channel
	otherText := resend.Entry.Text != original.Entry.Text && (original.Entry.Text != "" || resend.Template == "")
	asMail := resend.Entry.ByEmail() && !original.Entry.ByEmail()
	if !created && !asMail && (typed.To == "" && otherNumber || typed.Text == "" && otherText) {
		return refuse(w, r, noticeURL(resend.ID), lifecycle.Refusal("it was already resent as "+resend.ID+", with another number or text"))
	}
	if !created {
		return redirect(w, r, noticeURL(resend.ID), flash{repeated, strings.TrimSpace(sentence(operator.AlreadyFollowed(resend)) + " " + resend.Next)})
	}
	return c.acted(w, r, "resend", resend.ID, "Its one resend is "+resend.ID+". "+cmp.Or(resend.Next, "This page shows what becomes of it."))
}

type correctPage struct {
	confirmPage
	To, Text string
}

func (c *console) askCorrection(w http.ResponseWriter, r *http.Request) error {
	page, err := c.readConfirm(w, r, "Correct and resend", (*lifecycle.Entry).MayResend)
	if err != nil {
		return err
	}
	typed := typedCorrection(r.URL.Query())
	return render(w, http.StatusOK, "correct", correctPage{page, cmp.Or(typed.To, textedNumber(page.Notice)), cmp.Or(typed.Text, page.Notice.Text)})
}

// textedNumber is empty for a mail, so that any number typed for a mail's resend, even its own, asks for a text.
func textedNumber(r readback.Record) string {
	if r.Entry.ByEmail() {
		return ""
	}
	return r.To
}

// checkCorrection changes nothing. It leads on to the confirmation, or back to the form.
func (c *console) checkCorrection(w http.ResponseWriter, r *http.Request) error {
	original, err := readback.Of(c.Ledger).Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	typed := typedCorrection(r.PostForm)
	typed.To = strings.TrimSpace(typed.To)
	blank := typed.To == "" && textedNumber(original) != "" || strings.TrimSpace(typed.Text) == "" && original.Text != ""
	if typed.Text == lineBreaks.Replace(original.Text) {
		typed.Text = ""
	}
	if typed.To == textedNumber(original) {
		typed.To = ""
	} else if typed.To != "" {
		typed.Country = policy.Country(original.To)
	}
	correction, err := typed.Read()
	if invalid, ok := errors.AsType[*notice.FieldError](err); ok {
		err = lifecycle.Refusal(cmp.Or(map[string]string{"text": "the text"}[invalid.Field], "the number") + " " + invalid.Problem)
	}
	if blank && original.Entry.ByEmail() {
		err = lifecycle.Refusal("a resend needs a text")
	} else if blank {
		err = lifecycle.Refusal("a resend needs both a number and a text")
	}
	if err != nil {
		return refuse(w, r, address("/notices/"+original.ID+"/correct", correctionQuery(typed.To, typed.Text)), err)
	}
	if correction.To == textedNumber(original) {
		correction.To = ""
	}
	return redirect(w, r, address("/notices/"+original.ID+"/resend", correctionQuery(correction.To, correction.Text)), flash{})
}
