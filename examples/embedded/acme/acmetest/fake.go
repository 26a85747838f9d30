// Package acmetest is a fake of Acme that misbehaves on demand, as gatewaytest needs.
package acmetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/sendonce/sendonce/gateway/gatewaytest"
)

// Key is the only credential that the fake accepts.
const Key = "test-key"

// pageSize is small, so that every test pages.
const pageSize = 2

type message struct {
	ID        string    `json:"id"`
	To        string    `json:"to"`
	Text      string    `json:"text"`
	Reference string    `json:"reference"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

type fake struct {
	mu             sync.Mutex
	messages       []message
	posts, aborted int
	nextFault      gatewaytest.Fault
	readsFail      bool
}

// Start runs a fake until the test ends. It returns its URL, and a harness that lacks only the gateway.
func Start(t *testing.T) (string, gatewaytest.Harness) {
	f := &fake{}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	return server.URL, gatewaytest.Harness{
		Stop:         server.Close,
		FailNextPost: func(fault gatewaytest.Fault) { f.locked(func() { f.nextFault = fault }) },
		FailReads:    func() { f.locked(func() { f.readsFail = true }) },
		Posts:        func() (n int) { f.locked(func() { n = f.posts }); return n },
		Aborted:      func() (n int) { f.locked(func() { n = f.aborted }); return n },
		Texts:        f.texts,
	}
}

func (f *fake) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fake) texts(to string) (texts []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range f.messages {
		if m.To == to {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Key:
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		f.post(w, r)
	default:
		f.locked(func() { f.read(w, r) })
	}
}

func (f *fake) post(w http.ResponseWriter, r *http.Request) {
	var m message
	// The server notices a hang-up only once the whole body has been read.
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &m) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	var fault gatewaytest.Fault
	f.locked(func() {
		fault, f.nextFault = f.nextFault, ""
		f.posts++
		if fault == "" || fault == gatewaytest.LoseReply || fault == gatewaytest.ServerError {
			m.ID, m.Status, m.CreatedAt = fmt.Sprintf("m%d", len(f.messages)+1), "queued", time.Now()
			f.messages = append(f.messages, m)
		}
	})
	switch fault {
	case "":
		_ = json.NewEncoder(w).Encode(m)
	case gatewaytest.Hang:
		<-r.Context().Done()
		f.locked(func() { f.aborted++ })
	case gatewaytest.LoseReply, gatewaytest.Vanish:
		panic(http.ErrAbortHandler)
	case gatewaytest.Throttle:
		w.WriteHeader(http.StatusTooManyRequests)
	case gatewaytest.BadCredentials:
		w.WriteHeader(http.StatusUnauthorized)
	case gatewaytest.BadNumber:
		http.Error(w, m.To+" is not a mobile number", http.StatusUnprocessableEntity)
	default:
		w.WriteHeader(http.StatusInternalServerError)
	}
}

func (f *fake) read(w http.ResponseWriter, r *http.Request) {
	if f.readsFail {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	filter := r.URL.Query()
	since, _ := time.Parse(time.RFC3339Nano, filter.Get("since")) // Both are optional.
	place, _ := strconv.Atoi(filter.Get("cursor"))
	page := struct {
		Messages []message `json:"messages"`
		Next     string    `json:"next"`
	}{Messages: []message{}}
	for ; place < len(f.messages) && len(page.Messages) < pageSize; place++ {
		m := f.messages[place]
		if (!filter.Has("to") || filter.Get("to") == m.To) && (!filter.Has("id") || filter.Get("id") == m.ID) && !m.CreatedAt.Before(since) {
			page.Messages = append(page.Messages, m)
		}
	}
	if place < len(f.messages) {
		page.Next = strconv.Itoa(place)
	}
	_ = json.NewEncoder(w).Encode(page)
}
