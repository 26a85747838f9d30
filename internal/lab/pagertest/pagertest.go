// Package pagertest is a loopback stand-in for PagerDuty's Events API v2. It shares no code with the pager.
package pagertest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sendonce/sendonce/internal/lab/wake"
)

// RoutingKey is the only key that the stand-in takes.
const RoutingKey = "0123456789abcdef0123456789abcdef"

// Incident is what a trigger opened.
type Incident struct {
	Key, Summary, Source, Severity string
	Resolved                       bool
	Links                          []Link
}

// Link is one of an incident's.
type Link struct{ Href, Text string }

// PagerDuty keeps incidents as PagerDuty does, and fails the test on a malformed event.
type PagerDuty struct {
	URL string

	tb        testing.TB
	mu        sync.Mutex
	status    int
	posts     int
	incidents []Incident
	changed   wake.Signal
}

// Start serves until the test ends.
func Start(tb testing.TB) *PagerDuty {
	p := &PagerDuty{tb: tb, status: http.StatusAccepted}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	tb.Cleanup(server.Close)
	p.URL = server.URL + "/v2/enqueue"
	return p
}

// The answers that are not an HTTP status.
const (
	HangUp    = 1 // drop the event and the connection
	LoseReply = 2 // take the event, and drop the connection
)

// Answer sets the answer to every later post. Only 202 and LoseReply take the event.
func (p *PagerDuty) Answer(status int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
}

// Posts counts every post, taken or not.
func (p *PagerDuty) Posts() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.posts
}

// Incidents returns every incident, oldest first.
func (p *PagerDuty) Incidents() []Incident {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.incidents)
}

// Open returns the incidents that are not resolved.
func (p *PagerDuty) Open() []Incident {
	return slices.DeleteFunc(p.Incidents(), func(i Incident) bool { return i.Resolved })
}

// Until returns once done holds. It asks again after each post.
func (p *PagerDuty) Until(what string, done func() bool) {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	defer cancel()
	if p.changed.Until(ctx, done) != nil {
		p.tb.Fatalf("gave up waiting until %s; incidents: %v", what, p.Incidents())
	}
}

func (p *PagerDuty) serve(w http.ResponseWriter, r *http.Request) {
	var event struct {
		RoutingKey string `json:"routing_key"`
		Action     string `json:"event_action"`
		DedupKey   string `json:"dedup_key"`
		Payload    struct{ Summary, Source, Severity string }
		Links      []Link
	}
	if json.NewDecoder(r.Body).Decode(&event) != nil {
		// A sender that is stopped breaks off in the body.
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	body := event.Payload
	trigger := event.Action == "trigger" && body.Summary != "" && utf8.RuneCountInString(body.Summary) <= 1024 &&
		body.Source != "" && slices.Contains([]string{"critical", "error", "warning", "info"}, body.Severity)
	if r.Method != http.MethodPost || event.RoutingKey != RoutingKey || event.DedupKey == "" || len(event.DedupKey) > 255 ||
		(!trigger && event.Action != "resolve") {
		p.tb.Errorf("PagerDuty would refuse %+v", event)
	}

	defer p.changed.Notify()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.posts++
	if p.status == http.StatusAccepted || p.status == LoseReply {
		open := slices.IndexFunc(p.incidents, func(i Incident) bool { return i.Key == event.DedupKey && !i.Resolved })
		if trigger && open < 0 {
			p.incidents = append(p.incidents, Incident{Key: event.DedupKey, Summary: body.Summary, Source: body.Source, Severity: body.Severity, Links: event.Links})
		} else if !trigger && open >= 0 {
			p.incidents[open].Resolved = true
		}
	}
	if p.status == HangUp || p.status == LoseReply {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(p.status)
}
