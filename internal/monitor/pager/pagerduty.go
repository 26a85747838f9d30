package pager

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/monitor/alarm"
)

// The format, the limits and the retry rules are those of the Events API v2:
// https://github.com/PagerDuty/developer-docs/tree/main/docs/events-API-v2

const (
	actionTrigger = "trigger"
	actionResolve = "resolve"
	// causeLimit leaves room for the next command in a summary of 1,024 characters.
	causeLimit = 900
)

// errRefused marks an answer that the same event would get again.
var errRefused = errors.New("refused")

// client follows no redirect, which would carry the routing key elsewhere or turn the post into a GET.
var client = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type pagerDuty struct {
	url        string
	routingKey string
	source     string
	consoleURL string
}

type event struct {
	RoutingKey string  `json:"routing_key"`
	Action     string  `json:"event_action"`
	DedupKey   string  `json:"dedup_key"`
	Payload    payload `json:"payload,omitzero"`
	Links      []link  `json:"links,omitempty"`
}

type payload struct {
	Summary   string         `json:"summary"`
	Source    string         `json:"source"`
	Severity  alarm.Severity `json:"severity"`
	Component string         `json:"component"`
	Class     string         `json:"class"`
	Details   alarm.Alarm    `json:"custom_details"`
}

type link struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

// incident differs for each brand, so that one brand's acknowledged page does not swallow another's.
func incident(a alarm.Alarm) string { return path.Join(a.Name, a.Brand) }

func (d pagerDuty) trigger(key string, a alarm.Alarm) event {
	a.Notices = nil // Notice ids stay out of a third party's hands.
	links := []link{{Href: a.Runbook(), Text: "Runbook"}}
	if d.consoleURL != "" {
		links = append(links, link{Href: strings.TrimSuffix(d.consoleURL, "/") + "/", Text: "Console"})
	}
	return event{
		RoutingKey: d.routingKey, Action: actionTrigger, DedupKey: key,
		Payload: payload{
			Summary: fmt.Sprintf("%.*s Next: %s", causeLimit, a.Summary, a.Next),
			Source:  d.source, Severity: a.Severity, Component: "sendonce", Class: a.Name, Details: a,
		},
		Links: links,
	}
}

func (d pagerDuty) resolve(key string) event {
	return event{RoutingKey: d.routingKey, Action: actionResolve, DedupKey: key}
}

func (d pagerDuty) post(ctx context.Context, e event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()

	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 5, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return fmt.Errorf("HTTP %d", status)
	default:
		return fmt.Errorf("%w with HTTP %d", errRefused, status)
	}
}

// withoutURL drops the address from an error, because a relay's address may hold its secret.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
