// Package alarm decides which conditions are worth waking someone for, and puts them in words.
// It does no I/O. deploy/alerts.yml states the same conditions under the same names.
package alarm

import (
	"fmt"
	"strings"
	"time"
)

// The conditions that page.
const (
	UnconfirmedBacklog  = "SendonceUnconfirmedBacklog"
	UnconfirmedOld      = "SendonceUnconfirmedOld"
	SendingStalled      = "SendonceSendingStalled"
	ReconcilerSilent    = "SendonceReconcilerSilent"
	MostlyUndelivered   = "SendonceMostlyUndelivered"
	OutboxStalled       = "SendonceOutboxStalled"
	DatabaseUnreachable = "SendonceDatabaseUnreachable"
)

// Names lists every condition that pages.
func Names() []string {
	return []string{DatabaseUnreachable, SendingStalled, ReconcilerSilent, UnconfirmedBacklog, UnconfirmedOld, MostlyUndelivered, OutboxStalled}
}

const (
	// StallLimit outlasts a deploy or a gateway's hiccup, and is short beside a parcel's journey.
	StallLimit = 10 * time.Minute
	// SilenceLimit is twenty passes at the default interval.
	SilenceLimit = 5 * time.Minute
	// DatabaseGrace outlasts a restart or a failover of Postgres.
	DatabaseGrace = 2 * time.Minute
	// MinimumSample keeps a few dead numbers on a quiet night from being "most".
	MinimumSample = 10
)

// Thresholds are the limits that the settings choose.
type Thresholds struct {
	PageCount int
	PageAge   time.Duration
}

// Alarm is a condition that holds now. It has no phone number, text or notice id.
type Alarm struct {
	Name string `json:"name"`
	// Summary is the cause, as a sentence.
	Summary string `json:"summary"`
	// Next is the command to run next.
	Next string `json:"next"`
}

// Runbook is the address of the alarm's section in the runbook.
func (a Alarm) Runbook() string {
	return "https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#" + strings.ToLower(a.Name)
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
