package simulator

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Trouble is the lasting misbehaviour that the command's flags ask for, as they were typed.
type Trouble struct {
	RewriteNumbers, Redact, NoCallbacks, NoWorkspace, RCS      bool
	PurgeAfter, QueueTime, ListLag                             time.Duration
	RateLimit, OverflowAbove, FailList, Spoil, Others, History uint
	QueuedRows, Disorder, Down                                 string
	Refusals                                                   []string
}

// Apply names the flag of a value that it cannot read.
func (t Trouble) Apply(sim *Simulator) error {
	if min(sim.opts.Latency, t.PurgeAfter, t.QueueTime, t.ListLag) < 0 {
		return errors.New("--latency, --purge-after, --queue-time and --list-lag cannot be negative")
	}
	place := QueuedPlace(t.QueuedRows)
	if place != QueuedInPlace && place != QueuedFirst && place != QueuedLast {
		return fmt.Errorf("--queued-rows: %q is neither first nor last", t.QueuedRows)
	}
	sim.SetQueuedPlace(place)
	sim.SetRewriteNumbers(t.RewriteNumbers)
	sim.SetRCS(t.RCS)
	sim.SetRedacted(t.Redact)
	sim.SetCallbacksOff(t.NoCallbacks)
	sim.SetWorkspaceForbidden(t.NoWorkspace)
	sim.SetRetention(t.PurgeAfter)
	sim.SetQueueTime(t.QueueTime)
	sim.SetListLag(t.ListLag)
	sim.SetRateLimit(int(t.RateLimit))
	sim.SetQueueOverflow(int(t.OverflowAbove))
	sim.FailListOnce(int(t.FailList))
	sim.Spoil(1, int(t.Spoil))
	for _, protocol := range []Protocol{Twilio, Bird} {
		sim.InjectHistory(int(t.Others), time.Second, Message{Protocol: protocol, From: OtherFrom, Body: "Your sign-in code is 123456."})
		sim.InjectHistory(int(t.History), time.Minute, Message{Protocol: protocol, Body: "Your order has shipped.", CreatedAt: time.Now().AddDate(0, 0, -30)})
	}
	return errors.Join(t.applyDown(sim), t.applyDisorder(sim), t.applyRefusals(sim))
}

func (t Trouble) applyDown(sim *Simulator) error {
	if t.Down == "" {
		return nil
	}
	partText, periodText, _ := strings.Cut(t.Down, "/")
	part, partErr := time.ParseDuration(partText)
	period, periodErr := time.ParseDuration(periodText)
	if partErr != nil || periodErr != nil || part <= 0 || part > period {
		return fmt.Errorf("--down: %q is not a part of a period, such as 5s/10s", t.Down)
	}
	sim.SetFlapping(part, period, Vanish())
	return nil
}

func (t Trouble) applyDisorder(sim *Simulator) error {
	if t.Disorder == "" {
		return nil
	}
	countText, lagText, _ := strings.Cut(t.Disorder, "/")
	oneIn, countErr := strconv.Atoi(countText)
	lag, lagErr := time.ParseDuration(lagText)
	if countErr != nil || lagErr != nil || oneIn < 1 || lag <= 0 {
		return fmt.Errorf("--list-disorder: %q is not a count and a lag, such as 10/5m", t.Disorder)
	}
	sim.SetListDisorder(oneIn, lag)
	return nil
}

var refusalPattern = regexp.MustCompile(`^(?:([1-9]\d{4,5})|([A-Z][A-Za-z]+))(?::\+?(\d+))?$`)

func (t Trouble) applyRefusals(sim *Simulator) error {
	for _, text := range t.Refusals {
		parts := refusalPattern.FindStringSubmatch(text)
		if parts == nil {
			return fmt.Errorf("--refuse: %q is not an error with an optional prefix, such as 21606:+44 or SMSNoEligibleSender", text)
		}
		fault := RefuseBird(http.StatusUnprocessableEntity, parts[2])
		if code, err := strconv.Atoi(parts[1]); err == nil {
			fault = Refuse(code)
		}
		sim.SetRefusal("+"+parts[3], fault)
	}
	return nil
}
