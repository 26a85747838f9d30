package main

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// simulatorTrouble holds the flags that make the simulator misbehave.
type simulatorTrouble struct {
	options                                           simulator.Options
	rewriteNumbers, redact, noCallbacks, noWorkspace  bool
	rcs                                               bool
	purgeAfter, queueTime, listLag                    time.Duration
	rateLimit, overflowAbove, failList, spoil, others uint
	history                                           uint
	queuedRows, disorder, down                        string
	refusals                                          []string
}

func (t *simulatorTrouble) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&t.options.Latency, "latency", 0, "delay every reply by this long")
	flags.UintVar(&t.spoil, "spoil", 0, "give one post in `N` a random fault, such as a lost reply")
	flags.StringVar(&t.down, "down", "", "drop every request for `part/period`, such as 5s/10s")
	flags.UintVar(&t.rateLimit, "rate-limit", 0, "answer 429 beyond `N` posts a second")
	flags.UintVar(&t.overflowAbove, "overflow-above", 0, "accept, then fail with 30001, beyond `N` messages a second")
	flags.StringArrayVar(&t.refusals, "refuse", nil,
		"refuse posts with `error[:prefix]`: Twilio's code or Bird's name, for all numbers or those with the prefix; repeatable")
	flags.BoolVar(&t.noCallbacks, "no-callbacks", false, "send no status callbacks")
	flags.DurationVar(&t.queueTime, "queue-time", 0, "keep messages queued for this long, or until their ValidityPeriod ends")
	flags.StringVar(&t.queuedRows, "queued-rows", "", "sort Twilio's lists by date_sent, with queued messages `first|last`")
	flags.DurationVar(&t.listLag, "list-lag", 0, "keep every message out of lists for this long")
	flags.StringVar(&t.disorder, "list-disorder", "", "list one message in N later than newer ones: `N/lag`, such as 10/5m")
	flags.UintVar(&t.failList, "fail-list", 0, "answer list request number `N` with 502, once")
	flags.BoolVar(&t.redact, "redact", false, "log every text as empty")
	flags.BoolVar(&t.rewriteNumbers, "rewrite-numbers", false, "log +52, +54 and +55 numbers in their other form")
	flags.BoolVar(&t.rcs, "rcs", false, "send a messaging service's texts by RCS, logged as to rcs:+1…, and print its SID")
	flags.DurationVar(&t.purgeAfter, "purge-after", 0, "delete messages from the log at this age")
	flags.UintVar(&t.history, "history", 0, "start each log with `N` old messages, a minute apart, up to 30 days ago")
	flags.UintVar(&t.others, "other-app", 0, "start each log with `N` messages from another sender, a second apart, up to now")
	flags.BoolVar(&t.noWorkspace, "forbid-workspace", false, "answer Bird's GET /v1/workspace with 403")
}

func (t *simulatorTrouble) apply(sim *simulator.Simulator) error {
	if min(t.options.Latency, t.purgeAfter, t.queueTime, t.listLag) < 0 {
		return errors.New("--latency, --purge-after, --queue-time and --list-lag cannot be negative")
	}
	place := simulator.QueuedPlace(t.queuedRows)
	if place != simulator.QueuedInPlace && place != simulator.QueuedFirst && place != simulator.QueuedLast {
		return fmt.Errorf("--queued-rows: %q is neither first nor last", t.queuedRows)
	}
	sim.SetQueuedPlace(place)
	sim.SetRewriteNumbers(t.rewriteNumbers)
	sim.SetRCS(t.rcs)
	sim.SetRedacted(t.redact)
	sim.SetCallbacksOff(t.noCallbacks)
	sim.SetWorkspaceForbidden(t.noWorkspace)
	sim.SetRetention(t.purgeAfter)
	sim.SetQueueTime(t.queueTime)
	sim.SetListLag(t.listLag)
	sim.SetRateLimit(int(t.rateLimit))
	sim.SetQueueOverflow(int(t.overflowAbove))
	sim.FailListOnce(int(t.failList))
	sim.Spoil(1, int(t.spoil))
	for _, protocol := range []simulator.Protocol{simulator.Twilio, simulator.Bird} {
		sim.InjectHistory(int(t.others), time.Second, simulator.Message{Protocol: protocol, From: simulator.OtherFrom, Body: "Your sign-in code is 123456."})
		sim.InjectHistory(int(t.history), time.Minute, simulator.Message{Protocol: protocol, Body: "Your order has shipped.", CreatedAt: time.Now().AddDate(0, 0, -30)})
	}
	return errors.Join(t.applyDown(sim), t.applyDisorder(sim), t.applyRefusals(sim))
}

func (t *simulatorTrouble) applyDown(sim *simulator.Simulator) error {
	if t.down == "" {
		return nil
	}
	partText, periodText, _ := strings.Cut(t.down, "/")
	part, partErr := time.ParseDuration(partText)
	period, periodErr := time.ParseDuration(periodText)
	if partErr != nil || periodErr != nil || part <= 0 || part > period {
		return fmt.Errorf("--down: %q is not a part of a period, such as 5s/10s", t.down)
	}
	sim.SetFlapping(part, period, simulator.Vanish())
	return nil
}

func (t *simulatorTrouble) applyDisorder(sim *simulator.Simulator) error {
	if t.disorder == "" {
		return nil
	}
	countText, lagText, _ := strings.Cut(t.disorder, "/")
	oneIn, countErr := strconv.Atoi(countText)
	lag, lagErr := time.ParseDuration(lagText)
	if countErr != nil || lagErr != nil || oneIn < 1 || lag <= 0 {
		return fmt.Errorf("--list-disorder: %q is not a count and a lag, such as 10/5m", t.disorder)
	}
	sim.SetListDisorder(oneIn, lag)
	return nil
}

var refusalPattern = regexp.MustCompile(`^(?:([1-9]\d{4,5})|([A-Z][A-Za-z]+))(?::\+?(\d+))?$`)

func (t *simulatorTrouble) applyRefusals(sim *simulator.Simulator) error {
	for _, text := range t.refusals {
		parts := refusalPattern.FindStringSubmatch(text)
		if parts == nil {
			return fmt.Errorf("--refuse: %q is not an error with an optional prefix, such as 21606:+44 or SMSNoEligibleSender", text)
		}
		fault := simulator.RefuseBird(http.StatusUnprocessableEntity, parts[2])
		if code, err := strconv.Atoi(parts[1]); err == nil {
			fault = simulator.Refuse(code)
		}
		sim.SetRefusal("+"+parts[3], fault)
	}
	return nil
}
