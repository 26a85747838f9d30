// Package alarm decides which conditions need a person, and puts them in words. It does no I/O.
// A page means that a person can do something now. What will mend by itself, or can wait for morning, warns.
package alarm

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Severity says whether an alarm wakes someone.
type Severity string

// The severities, in the words of both PagerDuty and deploy/alerts.yml.
const (
	Page    Severity = "critical"
	Warning Severity = "warning"
)

const (
	// StallLimit outlasts a deploy or a gateway's hiccup, and is short beside a parcel's journey.
	StallLimit = 10 * time.Minute
	// SilenceLimit is twenty passes at the default interval.
	SilenceLimit = 5 * time.Minute
	// DatabaseGrace outlasts a restart or a failover of Postgres.
	DatabaseGrace = 2 * time.Minute
	// Grace outlasts a few retries, so that one stray refusal raises nothing.
	Grace = time.Minute
	// UnreadLimit outlasts most outages of a gateway, which have alarms of their own.
	UnreadLimit = time.Hour
	// ControlLimit outlasts a night without orders.
	ControlLimit = 12 * time.Hour
	// MinimumSample keeps a few dead numbers on a quiet night from being "most".
	MinimumSample = 10
	// UntoldShare warns once one in this many of a day's customers goes untold. Fewer is normal, as some numbers are always dead.
	UntoldShare = 20
	// UntoldCrowd is how many untold customers count as many, however small their share.
	UntoldCrowd = 100
)

// Thresholds are the limits that the settings choose.
type Thresholds struct {
	PageCount int
	PageAge   time.Duration
}

// Alarm is a condition that holds now. It has no phone number or text, and only Notices has notice ids.
type Alarm struct {
	Name     string   `json:"name"`
	Severity Severity `json:"severity"`
	// Brand is set if the condition was judged for that brand alone.
	Brand string `json:"brand,omitempty"`
	// Summary is what is wrong and its present cause, in sentences.
	Summary string `json:"summary"`
	// Next is the command to run next.
	Next string `json:"next"`
	// Notices are the lists in which the notices concerned are found.
	Notices []Selection `json:"notices,omitempty"`
}

// Selection describes a list of notices by its non-zero fields.
type Selection struct {
	State  notice.State  `json:"state,omitempty"`
	Reason notice.Reason `json:"reason,omitempty"`
	Brand  string        `json:"brand,omitempty"`
	// UntoldSince keeps the notices that closed since then, and whose customer has no text and none to come.
	UntoldSince time.Time `json:"untold_since,omitzero"`
	IDs         []string  `json:"ids,omitempty"`
	// Narrow leaves out those that the alarm did not count.
	Narrow readback.Narrow `json:"-"`
}

func newAlarm(name, next, summary string, notices ...Selection) Alarm {
	return Alarm{Name: name, Severity: Named(name).Severity, Summary: summary, Next: next, Notices: notices}
}

// Anchor names the alarm's section in the runbook.
func (a Alarm) Anchor() string { return strings.ToLower(a.Name) }

// Runbook is the address of that section.
func (a Alarm) Runbook() string {
	return "https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#" + a.Anchor()
}

// Has reports whether the named condition is among the alarms.
func Has(alarms []Alarm, name string) bool {
	return slices.ContainsFunc(alarms, func(a Alarm) bool { return a.Name == name })
}

// Sort puts alarms in the order of Names.
func Sort(alarms []Alarm) {
	slices.SortStableFunc(alarms, func(a, b Alarm) int { return rank(a.Name) - rank(b.Name) })
}

func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return count(int64(d/time.Second), "second")
	case d < 2*time.Hour:
		return count(int64(d/time.Minute), "minute")
	default:
		return count(int64(d/time.Hour), "hour")
	}
}
