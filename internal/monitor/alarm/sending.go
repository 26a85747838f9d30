package alarm

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// namedLacks keeps a page short when many brands are mistyped.
const namedLacks = 3

// sending judges the notices that have not gone yet.
func (j *judge) sending() {
	for _, brand := range j.brands() {
		j.refused(brand)
		j.volume(brand)
		j.stalled(brand)
	}
	j.unconfigured()
	j.held()
	j.pauses()
}

// Refusal returns the brand's longest hold for a fault of our own account or sender, among those that no spare route can take over.
func Refusal(brand report.BrandStatus) (longest report.Held, found bool) {
	for _, held := range brand.Held {
		if held.Fault == gateway.FaultSender && !held.Spared && (!found || held.Since.Before(longest.Since)) {
			longest, found = held, true
		}
	}
	return longest, found
}

// refused pages even while other texts go out: no retry mends our own account or sender, and the fault may concern only one country.
func (j *judge) refused(brand report.BrandStatus) {
	if held, found := Refusal(brand); found && j.Now.Sub(held.Since) >= Grace {
		j.raiseFor(brand, SenderRefused, "sendonce doctor", fmt.Sprintf("The gateway refuses our account or sender%s: %s. %s held until that is mended.",
			j.onRoute(held.Route), held.Cause, count(held.Count, "notice")),
			Selection{State: notice.Pending, Narrow: readback.Narrow{Channel: notice.SMS, Route: held.Route, Faults: []string{string(held.Fault)}, Refused: true}})
	}
}

// A long wait alone is only a backlog. It is a fault when nothing moves either.
func (j *judge) stalled(brand report.BrandStatus) {
	idle := brand.LastProgress == nil || j.Now.Sub(*brand.LastProgress) >= StallLimit
	if waited := age(j.Now, brand.OldestDue); waited >= StallLimit && idle && !brand.Volume.AtLimit() && !j.Home.Holds(brand.Name) {
		cause, next := j.whyStalled(brand)
		j.raiseFor(brand, SendingStalled, next, fmt.Sprintf("Nothing is going out%s: %s due, the oldest for %s. %s",
			j.onRoute(strings.Join(brand.Awaited, " or ")), count(brand.Due, "notice"), span(waited), cause),
			Selection{State: notice.Pending, Narrow: readback.Narrow{Channel: notice.SMS, Due: true}})
	}
}

func (j *judge) unconfigured() {
	if len(j.Lacks) == 0 || j.Now.Sub(LackingSince(j.Status)) < Grace {
		return
	}
	var total int64
	var parts []string
	for i, lack := range j.Lacks {
		if total += lack.Count; i < namedLacks {
			parts = append(parts, fmt.Sprintf("%s (%d)", lack.Words(), lack.Count))
		}
	}
	if more := len(j.Lacks) - namedLacks; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	j.raise(Unconfigured, "sendonce list --state pending --reason unconfigured",
		fmt.Sprintf("%s cannot go until the settings are mended: %s.", count(total, "notice"), strings.Join(parts, "; ")),
		Selection{State: notice.Pending, Reason: notice.WaitUnconfigured})
}

// LackingSince is when the oldest unconfigured notice arrived. There must be one.
func LackingSince(status report.Status) time.Time {
	return slices.MinFunc(status.Lacks, func(a, b report.Lack) int { return a.Since.Compare(b.Since) }).Since
}

// held warns of the holds that no page has named.
func (j *judge) held() {
	var sentences []string
	add := func(sentence string) {
		if sentence != "" && !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
	}
	for _, brand := range j.brands() {
		if !j.has(j.nameOf(brand), SenderRefused, SendingStalled) {
			for _, sentence := range j.holdsOn(brand.Routes, brand.Held) {
				add(sentence)
			}
		}
	}
	if len(sentences) > 0 {
		j.raise(SendingHeld, "sendonce doctor", strings.Join(sentences, " ")+" Notices wait safely, and are tried again.",
			heldOn(notice.SMS, len(j.Holds) > 0))
	}
}

// heldOn selects a channel's whole backlog if a process holds it back, and else the notices that were refused one by one.
func heldOn(channel notice.Channel, wholly bool) Selection {
	return Selection{State: notice.Pending, Reason: notice.WaitHeld, Narrow: readback.Narrow{Channel: channel, Refused: !wholly && channel == notice.SMS, Due: !wholly && channel == notice.Email}}
}

func (j *judge) pauses() {
	var sentences []string
	next := "sendonce status"
	if pause, found := j.WholePause(); found {
		sentence, _ := j.describePause(pause)
		sentences = append(sentences, sentence)
	}
	for _, queue := range j.PausedQueues {
		if queue.Name != rivertable.SendQueue {
			sentences = append(sentences, fmt.Sprintf("The queue %s was paused %s ago.", queue.Name, span(j.Now.Sub(queue.Since))))
		}
	}
	for _, pause := range j.Pauses {
		var sentence string
		sentence, next = j.describePause(pause)
		sentences = append(sentences, sentence)
	}
	waiting := Selection{State: notice.Pending, Reason: notice.WaitPaused}
	switch summary := strings.Join(sentences, " "); {
	case summary == "":
	case j.PausedAt != nil:
		j.raise(QueuePaused, "sendonce resume", summary, waiting)
	case len(j.Pauses) > 0:
		j.raise(QueuePaused, next, summary, waiting)
	default:
		j.raise(QueuePaused, next, summary)
	}
}

func (j *judge) describePause(pause installation.Pause) (sentence, next string) {
	was := fmt.Sprintf("was paused %s ago%s.", span(j.Now.Sub(pause.Since)), pause.Byline())
	if pause.Kind == "" {
		return "Sending " + was, "sendonce resume"
	}
	return fmt.Sprintf("The %s %s %s", pause.Kind, pause.Name, was), fmt.Sprintf("sendonce resume --%s %s", pause.Kind, pause.Name)
}

func (j *judge) whyStalled(brand report.BrandStatus) (cause, next string) {
	if pause, found := j.WholePause(); found {
		return j.describePause(pause)
	}
	sentences, next := j.holdsOn(brand.Awaited, brand.Held), "sendonce doctor"
	for _, pause := range j.Pauses {
		if pause.Kind == installation.PauseBrand && pause.Name == brand.Name {
			return j.describePause(pause)
		}
		if pause.Kind == installation.PauseRoute && slices.Contains(brand.Awaited, pause.Name) {
			cause, next = j.describePause(pause)
			sentences = append(sentences, cause)
		}
	}
	for _, queue := range j.PausedQueues {
		if own, _, _ := strings.Cut(queue.Name, "|"); own == rivertable.BrandQueue(brand.Name) {
			return "The queue " + queue.Name + " is paused in River UI.", "sendonce status"
		}
	}
	if len(sentences) == 0 {
		return "The service is not running or only takes notices, or the gateway holds every text back.", next
	}
	return strings.Join(sentences, " "), next
}

// holdsOn has a sentence for each of the routes that is held, or that holds some of those notices back. No routes stands for all.
func (j *judge) holdsOn(routes []string, notices []report.Held) (sentences []string) {
	told := map[string]bool{}
	add := func(route, sentence string) {
		if !told[route] && (len(routes) == 0 || slices.Contains(routes, route)) {
			told[route], sentences = true, append(sentences, sentence)
		}
	}
	for _, hold := range j.Holds {
		sentence := fmt.Sprintf("Sending is held%s: %s.", j.onRoute(hold.Route), hold.Cause)
		if route := j.Route(hold.Route); route != nil && route.Spared {
			sentence += " Its brands have a spare that is well."
		}
		add(hold.Route, sentence)
	}
	for _, held := range notices {
		add(held.Route, fmt.Sprintf("The gateway holds %s back%s: %s.", count(held.Count, "notice"), j.onRoute(held.Route), held.Cause))
	}
	return sentences
}
