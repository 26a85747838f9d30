package alarm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/report"
)

// whole treats all the notices as one brand with no name.
func (j *judge) whole() report.BrandStatus {
	all := report.BrandStatus{
		Due: j.Due, OldestDue: j.OldestDue, LastProgress: j.LastProgress, Recent: j.Recent, LastDay: j.LastDay, Failures: j.Failures, Held: j.Held,
	}
	for _, brand := range j.Brands {
		all.RecentMails += brand.RecentMails
	}
	return all
}

func (j *judge) brands() []report.BrandStatus {
	if len(j.Brands) == 0 {
		return []report.BrandStatus{j.whole()}
	}
	return j.Brands
}

// nameOf is empty where the brand need not be named.
func (j *judge) nameOf(brand report.BrandStatus) string {
	if !j.Routed() {
		return ""
	}
	return brand.Name
}

func (j *judge) onRoute(route string) string {
	if !j.Routed() || route == "" {
		return ""
	}
	return " on the route " + route
}

// raiseFor raises an alarm about one brand's notices.
func (j *judge) raiseFor(brand report.BrandStatus, name, next, summary string, notices ...Selection) {
	a := newAlarm(name, next, summary, notices...)
	if a.Brand = j.nameOf(brand); a.Brand != "" {
		a.Summary = "Brand " + a.Brand + ": " + a.Summary
	}
	for i := range a.Notices {
		a.Notices[i].Brand = a.Brand
	}
	j.alarms = append(j.alarms, a)
}

// has reports whether one of the conditions was raised for that brand or, given none, at all.
func (j *judge) has(brand string, names ...string) bool {
	return slices.ContainsFunc(j.alarms, func(a Alarm) bool { return slices.Contains(names, a.Name) && (brand == "" || a.Brand == brand) })
}

// shares is like " By route: main 3, spare 1.", and empty where nothing need be named.
func shares[Part any](j *judge, kind string, parts []Part, share func(Part) (name string, count int64)) string {
	var words []string
	for _, part := range parts {
		if name, count := share(part); count > 0 {
			words = append(words, fmt.Sprintf("%s %d", name, count))
		}
	}
	if !j.Routed() || len(words) == 0 {
		return ""
	}
	return " By " + kind + ": " + strings.Join(words, ", ") + "."
}
