package alarm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// Failures are the notices that left their customers untold, by how they closed.
type Failures []report.Failure

// Total counts those of the last day.
func (fs Failures) Total() (n int64) {
	for _, f := range fs {
		n += f.Count
	}
	return n
}

// Recent counts those within report.RecentWindow.
func (fs Failures) Recent() (n int64) {
	for _, f := range fs {
		n += f.Recent
	}
	return n
}

// Customers is Total with each customer counted once.
func (fs Failures) Customers() int64 { return fs.Total() - fs.repeated(false) }

// RecentCustomers is Recent with each customer counted once.
func (fs Failures) RecentCustomers() int64 { return fs.Recent() - fs.repeated(true) }

// repeated counts each customer's notices after their first.
func (fs Failures) repeated(recentOnly bool) (n int64) {
	seen := map[int64]bool{}
	for _, f := range fs {
		for _, repeat := range f.Repeats {
			if recentOnly && !repeat.Recent {
				continue
			}
			if seen[repeat.Customer] {
				n++
			}
			seen[repeat.Customer] = true
		}
	}
	return n
}

// who is like "2 customers", or "2 customers (3 notices)".
func (fs Failures) who() string {
	if customers := fs.Customers(); customers < fs.Total() {
		return count(customers, "customer") + " (" + count(fs.Total(), "notice") + ")"
	}
	return count(fs.Total(), "customer")
}

// Missed keeps those with nothing wrong with their number or text, whom a plain resend would reach.
func (fs Failures) Missed() Failures {
	return fs.where(func(f report.Failure) bool {
		return f.Reason == notice.Absent || f.Reason == notice.Expired || (undelivered(f) && (lifecycle.IsOurs(f.Fault) || f.Fault == gateway.FaultGateway))
	})
}

// Undelivered keeps the texts that the gateway took and that did not arrive, but for opt-outs.
func (fs Failures) Undelivered() Failures { return fs.where(undelivered) }

// Because keeps those with one of the reasons.
func (fs Failures) Because(reasons ...notice.Reason) Failures {
	return fs.where(func(f report.Failure) bool { return slices.Contains(reasons, f.Reason) })
}

func (fs Failures) where(keep func(report.Failure) bool) Failures {
	return slices.DeleteFunc(slices.Clone(fs), func(f report.Failure) bool { return !keep(f) })
}

func undelivered(f report.Failure) bool { return f.State == notice.Undelivered && f.Reason == "" }

// String is like "3 absent, 1 undelivered".
func (fs Failures) String() string {
	var parts []string
	for _, group := range report.GroupFailures(fs) {
		parts = append(parts, fmt.Sprintf("%d %s", group.Count, strings.ReplaceAll(cmp.Or(string(group.Reason), string(group.State)), "_", " ")))
	}
	return strings.Join(parts, ", ")
}

func (fs Failures) selections(since time.Time) (selections []Selection) {
	for _, group := range report.GroupFailures(fs) {
		selections = append(selections, Selection{State: group.State, Reason: group.Reason, UntoldSince: since})
	}
	return selections
}

// commonest returns the failure with the most notices. It compares the recent counts first, as those show the present cause.
func (fs Failures) commonest() report.Failure {
	return slices.MaxFunc(fs, func(a, b report.Failure) int {
		return cmp.Or(cmp.Compare(a.Recent, b.Recent), cmp.Compare(a.Count, b.Count))
	})
}

func (fs Failures) listCommand() string {
	most := fs.commonest()
	if most.Reason == "" {
		return "sendonce list --state " + string(most.State)
	}
	return "sendonce list --state " + string(most.State) + " --reason " + string(most.Reason)
}

func (fs Failures) example() string {
	if detail := fs.commonest().Detail; detail != "" {
		return " For one: " + detail + "."
	}
	return ""
}

// outcomes judges the closed notices. A resend, by hand or by rule, takes a notice out of every count.
func (j *judge) outcomes() {
	today := j.Now.Add(-report.Day)
	if missed := Failures(j.Failures).Missed(); missed.Total() > 0 && missed.Customers() >= int64(j.limits.PageCount) {
		selections := missed.selections(today)
		for i, selection := range selections {
			for _, f := range missed.Undelivered() {
				if selection.State == f.State && selection.Reason == f.Reason {
					selections[i].Narrow.Faults = append(selections[i].Narrow.Faults, string(f.Fault))
				}
			}
		}
		j.raise(CustomersMissed, missed.listCommand(), fmt.Sprintf("%s got no text in the last day, and a resend would reach them: %s.%s",
			missed.who(), missed, j.byBrand(Failures.Missed, Failures.Customers)), selections...)
	}
	absences := func(fs Failures) Failures { return fs.Because(notice.Absent) }
	if absent := absences(j.Failures); absent.Total() > 0 {
		j.raise(NoticesAbsent, absent.listCommand(), fmt.Sprintf("%s got no text in the last day, because our request vanished and was not resent.%s",
			absent.who(), j.byBrand(absences, Failures.Customers)), absent.selections(today)...)
	}
	excess := func(fs Failures) Failures { return fs.Because(notice.TooMany) }
	if stopped := excess(j.Failures); stopped.Total() > 0 {
		j.raise(TooMany, stopped.listCommand(), fmt.Sprintf("The limits for one customer stopped %s in the last day. The order service may be repeating itself.%s",
			count(stopped.Total(), "notice"), j.byBrand(excess, Failures.Total)), stopped.selections(today)...)
	}
	if j.Routed() {
		for _, brand := range j.Brands {
			j.failureShares(brand)
		}
	}
	// Several small brands may fail together, each below the minimum sample.
	j.failureShares(j.whole())
}

func (j *judge) byBrand(keep func(Failures) Failures, measure func(Failures) int64) string {
	return shares(j, "brand", j.Brands, func(brand report.BrandStatus) (string, int64) { return brand.Name, measure(keep(brand.Failures)) })
}

// failureShares raises the alarms that compare a brand's failures with its messages that went.
func (j *judge) failureShares(brand report.BrandStatus) {
	all := Failures(brand.Failures)
	recently, today := j.Now.Add(-report.RecentWindow), j.Now.Add(-report.Day)
	raise := func(name string, since time.Time, failures Failures, summary string) {
		next := failures.listCommand()
		if brand.Name != "" {
			next += " --brand " + brand.Name
		}
		if !j.has(brand.Name, name) {
			j.raiseFor(brand, name, next, summary, failures.selections(since)...)
		}
	}

	// Some carriers never confirm a delivery, so accepted texts count as fine.
	fine, lost := brand.Recent[notice.Accepted]+brand.Recent[notice.Delivered], all.Undelivered()
	// Mails that go in place of failed texts must not hide those failures.
	if texts := fine - brand.RecentMails; texts+lost.Recent() >= MinimumSample && lost.Recent() > texts {
		raise(MostlyUndelivered, recently, lost, fmt.Sprintf("%d of the %d texts of the last %s were not delivered. %s%s",
			lost.Recent(), texts+lost.Recent(), span(report.RecentWindow), blame(lost.commonest().Fault), lost.example()))
	}
	told := brand.LastDay[notice.Accepted] + brand.LastDay[notice.Delivered]
	if refused := all.Because(notice.Rejected, notice.Expired); refused.Total() >= MinimumSample && told == 0 {
		raise(NothingSent, today, refused, fmt.Sprintf("No customer got a text in the last day: %s.%s", refused, refused.example()))
	}
	if rejected := all.Because(notice.Rejected); rejected.Recent() >= MinimumSample && rejected.Recent() > fine+brand.Recent[notice.Undelivered] {
		raise(MostlyRejected, recently, rejected, fmt.Sprintf("The gateway refused %s in the last %s, more than it took.%s",
			count(rejected.Recent(), "notice"), span(report.RecentWindow), rejected.example()))
	}
	// An opt-out or a cancel is what someone asked for.
	untold := all.where(func(f report.Failure) bool { return f.Reason != notice.OptedOut && f.Reason != notice.Canceled })
	if j.many(untold.Customers(), told) && !j.has(brand.Name, MostlyUndelivered, NothingSent) && !Has(j.alarms, CustomersMissed) {
		raise(ManyUntold, today, untold, fmt.Sprintf("%s got no text in the last day: %s.%s", untold.who(), untold, untold.example()))
	}
}

func (j *judge) many(untold, told int64) bool {
	return (untold >= MinimumSample && untold*UntoldShare >= untold+told) || untold >= int64(max(UntoldCrowd, j.limits.PageCount))
}

func blame(fault gateway.Fault) string {
	switch fault {
	case gateway.FaultRate:
		return "We send faster than the gateway allows this sender, so it drops them."
	case gateway.FaultValidity:
		return "They waited in the gateway's queue until the time that we gave them ran out."
	case gateway.FaultSender:
		return "The fault is with our own account or sender."
	case gateway.FaultGateway:
		return "The gateway takes them, and then fails itself."
	case gateway.FaultCarrier:
		return "The gateway takes them, and carriers do not."
	case gateway.FaultRecipient:
		return "The phones cannot be reached."
	}
	return "The gateway takes them, and then reports a failure."
}
