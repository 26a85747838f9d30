package console

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// repliesAboveNotice is small, so that replies do not push the notice itself out of sight.
const repliesAboveNotice = 3

// noticePage tells the whole story, whichever of its notices was asked for.
type noticePage struct {
	frame
	Notice readback.Record
	Story  explain.Story
	Answer explain.Answer
	Clock  explain.Clock
	// Customers has each number of the story. The pages that confirm an action leave it empty.
	Customers []phoneFacts
	// Parcel is empty unless the brand has other notices about the same parcel.
	Parcel hits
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
	for _, record := range page.Story.Records {
		if record.To == "" || slices.ContainsFunc(page.Customers, func(who phoneFacts) bool { return who.Number == record.To }) {
			continue
		}
		who, err := c.readCustomer(r, record.To)
		if err != nil {
			return err
		}
		// Another brand's opt-out says nothing about this notice.
		who.OptOuts = slices.DeleteFunc(who.OptOuts, func(o optout.OptOut) bool { return o.Brand != record.Brand })
		if len(who.Replies) > repliesAboveNotice {
			who.Replies, who.MoreReplies = who.Replies[:repliesAboveNotice], true
		}
		page.Customers = append(page.Customers, who)
	}
	if parcel := page.Notice.Parcel; parcel != "" {
		if page.Parcel, err = c.find(r.Context(), readback.Filter{Parcel: parcel, Brands: []string{page.Notice.Brand}}); err != nil {
			return err
		}
		if len(page.Parcel.Notices) == len(page.Story.Records) {
			page.Parcel = hits{}
		}
	}
	page.frame = frameFor(w, r, page.Notice.ID, "")
	return render(w, http.StatusOK, "notice", page)
}

// OffersResend does not invite another text after a late receipt has stopped one.
func (p noticePage) OffersResend() bool {
	last := p.Story.Last().Entry
	return last.MayResend() == nil && (!last.Superseded || p.Story.Chain.Reached(last) == nil)
}

// OffersCancel leaves out a mail in doubt, which is never posted again anyway.
func (p noticePage) OffersCancel() bool {
	last := p.Story.Last().Entry
	return last.MayCancel() == nil && (!last.ByEmail() || last.State != notice.Unconfirmed)
}

// FollowedByMail reports whether the notice is a text whose successor is a mail.
func (p noticePage) FollowedByMail() bool {
	return p.Notice.ResentAs != "" && !p.Notice.Entry.ByEmail() && p.Story.Find(p.Notice.ResentAs).Entry.ByEmail()
}

// CauseLabel says whose word the detail of the answer's notice is.
func (p noticePage) CauseLabel() string {
	switch about := p.Answer.About; {
	case about.Entry.Fault == "", about.Entry.ByEmail() && about.Code == "":
		return "Why"
	case about.Entry.ByEmail():
		return "What the mail server said"
	case about.State == notice.Undelivered && about.Entry.Fault == gateway.FaultCarrier:
		return "The carrier’s reason"
	}
	return "What the gateway said"
}

// Role says what part the story's notice at that place plays.
func (p noticePage) Role(place int) string {
	switch e := p.Story.Records[place].Entry; {
	case place == 0:
		return "The original"
	case e.ByEmail() && !p.Story.Records[place-1].Entry.ByEmail():
		return "An email in its place"
	case e.AutoResend > 0:
		return "An automatic resend"
	}
	return "A resend"
}

// moment is a time on both clocks.
type moment struct {
	UTC time.Time
	// Local is empty if the customer's clock shows UTC.
	Local string
}

func (p noticePage) At(t time.Time) moment {
	if _, offset := t.In(p.Clock.Zone).Zone(); offset == 0 {
		return moment{UTC: t}
	}
	return moment{t, p.Clock.Format(t, clockTime)}
}
