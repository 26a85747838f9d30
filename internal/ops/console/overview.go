package console

import (
	"context"
	"net/http"
	"slices"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

const newestShown = 8

type overviewPage struct {
	frame
	Status report.Status
	Alarms []alarm.Alarm
	Lanes  []lane
	Chart  chart
	Newest []row
	Skips  []installation.ShopifySkip

	// Outbox is zero if it is off or unread.
	Outbox       outbox.Summary
	OutboxUnread bool
}

func (c *console) overview(w http.ResponseWriter, r *http.Request) (err error) {
	ctx := r.Context()
	var page overviewPage
	if page.Status, err = report.Of(c.Ledger).Status(ctx); err != nil {
		return err
	}
	page.Lanes = lanesOf(page.Status)
	hours, err := report.Of(c.Ledger).LastDay(ctx)
	if err != nil {
		return err
	}
	newest, err := readback.Of(c.Ledger).List(ctx, readback.Filter{}, newestShown, "")
	if err != nil {
		return err
	}
	if page.Newest, err = c.rows(ctx, newest.Notices); err != nil {
		return err
	}
	if page.Skips, err = installation.Of(c.Ledger).ShopifySkips(ctx); err != nil {
		return err
	}
	page.Alarms, page.Chart = alarm.Evaluate(page.Status, c.Thresholds), newChart(hours)

	if c.Outbox != nil {
		ctx, cancel := context.WithTimeout(ctx, outboxTimeout)
		defer cancel()
		if page.Outbox, err = c.Outbox.Summary(ctx); err != nil {
			c.Log.Warn("the console could not read the outbox", zap.Error(err))
			page.OutboxUnread = true
		}
		box := alarm.OutboxOf(page.Outbox, page.Status.Home.Quiet())
		page.Alarms = append(page.Alarms, alarm.EvaluateOutbox(page.Status.Now, box)...)
		alarm.Sort(page.Alarms)
	}
	page.frame = frameFor(w, r, "Overview", "overview")
	return render(w, http.StatusOK, "overview", page)
}

// Customers counts those whom the Untold notices are for.
func (p overviewPage) Customers() int64 { return p.Untold() - p.Status.UntoldTwice }

// Untold counts the notices in the ledger whose customer has no text.
func (p overviewPage) Untold() (sum int64) {
	for _, group := range p.Status.Untold {
		sum += group.Count
	}
	return sum
}

func (p overviewPage) InOutbox() int64 { return p.Outbox.Waiting + p.Outbox.Stuck }

func (p overviewPage) AllTold() bool {
	return p.Untold() == 0 && p.InOutbox() == 0 && !p.OutboxUnread && !p.SkippedParcel()
}

// SkippedParcel reports whether Shopify told of a parcel in the last day for which no notice could be made.
func (p overviewPage) SkippedParcel() bool {
	return slices.ContainsFunc(p.Skips, func(skip installation.ShopifySkip) bool {
		return skip.Cause.LeavesUntold() && p.Status.Now.Sub(skip.LastAt) < report.Day
	})
}

// Pauses lists the pauses, with the pause of all sending first.
func (p overviewPage) Pauses() (pauses []scope) {
	if whole, found := p.Status.WholePause(); found {
		pauses = append(pauses, scope{whole})
	}
	for _, pause := range p.Status.Pauses {
		pauses = append(pauses, scope{pause})
	}
	return pauses
}

// Failing lists the routes whose trouble no alarm names yet.
func (p overviewPage) Failing() []report.RouteStatus {
	named := len(p.Status.Held) > 0
	return slices.DeleteFunc(slices.Clone(p.Status.Routes), func(r report.RouteStatus) bool { return named || r.Trouble == "" || r.Health != report.RouteWell })
}

// UntoldFilter selects just the notices that Untold counts.
func (p overviewPage) UntoldFilter() filter {
	return filter{readback.Filter{UntoldSince: p.Status.Now.Add(-report.Day)}}
}

func (p overviewPage) GroupFilter(group report.Group) filter {
	f := p.UntoldFilter()
	f.State, f.Reason, f.NoReason = group.State, group.Reason, group.Reason == ""
	return f
}

// AnyMissed reports whether a resend could tell someone who was meant to be told.
func (p overviewPage) AnyMissed() bool {
	for _, group := range p.Status.Untold {
		if group.State.Closed() && group.Reason != notice.Canceled && group.Reason != notice.OptedOut {
			return true
		}
	}
	return false
}

func (p overviewPage) Count(state notice.State) int64 { return p.Status.Counts[state] }

// selected turns an alarm's selection into a filter. Among the untold, an empty reason means none, as in a report.Group.
func selected(s alarm.Selection) filter {
	var brands []string
	if s.Brand != "" {
		brands = []string{s.Brand}
	}
	return filter{readback.Filter{
		IDs: s.IDs, Brands: brands, State: s.State, Reason: s.Reason, UntoldSince: s.UntoldSince, Narrow: s.Narrow,
		NoReason: s.Reason == "" && s.State != "" && !s.UntoldSince.IsZero(),
	}}
}

func linkWords(s alarm.Selection) string {
	switch {
	case s.State != "":
		return standing(s.State, s.Reason)
	case len(s.IDs) == report.NamedIncidents:
		return "Its newest " + number(report.NamedIncidents) + " notices"
	}
	return "Its notices"
}

func aboutOutbox(a alarm.Alarm) bool {
	return a.Name == alarm.OutboxStalled || a.Name == alarm.UnreadableInput
}
