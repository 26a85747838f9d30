package console

import (
	"net/http"
	"net/url"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/explain"
	"github.com/sendonce/sendonce/notice"
)

// noticePage tells the whole story, whichever of its notices was asked for.
type noticePage struct {
	frame
	Notice ledger.Record
	Story  explain.Story
	Answer explain.Answer
	Clock  explain.Clock
}

func noticeURL(id string) string { return "/notices/" + url.PathEscape(id) }

// readNotice leaves the frame to the caller.
func (c *console) readNotice(r *http.Request) (noticePage, error) {
	id := r.PathValue("id")
	story, err := explain.Read(r.Context(), c.Ledger, id, c.Rules)
	if err != nil {
		return noticePage{}, err
	}
	reader := explain.Support
	if user(r) == admin {
		reader = explain.Operator
	}
	return noticePage{Notice: story.Find(id), Story: story, Answer: story.Tell(reader), Clock: story.Clock()}, nil
}

func (c *console) notice(w http.ResponseWriter, r *http.Request) error {
	page, err := c.readNotice(r)
	if err != nil {
		return err
	}
	page.frame = frameFor(w, r, page.Notice.ID, "")
	return render(w, http.StatusOK, "notice", page)
}

// OffersResend does not invite another text after a late receipt has stopped one.
func (p noticePage) OffersResend() bool {
	last := p.Story.Last().Entry
	return last.MayResend() == nil && (!last.Superseded || p.Story.Chain.Reached(last) == nil)
}

// CauseLabel says whose word the detail of the answer's notice is.
func (p noticePage) CauseLabel() string {
	switch about := p.Answer.About; {
	case about.Entry.Fault == "":
		return "Why"
	case about.State == notice.Undelivered && about.Entry.Fault == gateway.FaultCarrier:
		return "The carrier’s reason"
	}
	return "What the gateway said"
}

// moment is a time on both clocks.
type moment struct {
	UTC time.Time
	// Local is empty if the customer's clock shows UTC.
	Local string
}

func (p noticePage) At(t time.Time) moment {
	local := t.In(p.Clock.Zone)
	if _, offset := local.Zone(); offset == 0 {
		return moment{UTC: t}
	}
	return moment{t, local.Format("2 Jan, 15:04:05 MST")}
}
