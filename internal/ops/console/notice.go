package console

import (
	"net/http"
	"net/url"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

type noticePage struct {
	frame
	Notice ledger.Record
	// Done says what the operator's action came to.
	Done string
}

func noticeURL(id string) string { return "/notices/" + url.PathEscape(id) }

func (c *console) notice(w http.ResponseWriter, r *http.Request) error {
	record, err := c.Ledger.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "notice", noticePage{frameFor(r, record.ID, ""), record, outcome(r.URL.Query().Get("after"), record)})
}

// outcome goes by the notice as it is now, so an old or edited link claims nothing false.
func outcome(action string, r ledger.Record) string {
	switch {
	case action == "cancel" && r.State == notice.NotSent:
		return "It is closed, and will not be sent."
	case action == "cancel" && r.State == notice.Unconfirmed && r.Reason != "":
		return "It will not be posted again. An earlier post may still have gone out."
	case action == "resend" && r.ResendOf != "":
		return "This is the resend: a new notice with the same number and text."
	case action == "resolve" && r.MessageID != "":
		return "Resolved: the text did go out, as message " + r.MessageID + "."
	case action == "resolve" && r.Reason == notice.Absent:
		return "Resolved as not sent."
	}
	return ""
}

func (p noticePage) CanCancel() bool { return p.Notice.Entry.MayCancel() == nil }

func (p noticePage) CanResend() bool { return p.Notice.Entry.MayResend() == nil }

func (p noticePage) CanResolve() bool { return p.Notice.Entry.MayResolveSent() == nil }
