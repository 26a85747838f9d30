package demo

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

// onCall stands in for PagerDuty's Events API.
type onCall struct {
	mu    sync.Mutex
	open  map[string]bool
	news  []page
	paged bool
}

type page struct {
	at       time.Time
	resolved bool
	summary  string
}

func newOnCall() *onCall { return &onCall{open: map[string]bool{}} }

// ServeHTTP joins triggers with one key into one incident, and ignores a resolve for none, as PagerDuty does.
func (o *onCall) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var event struct {
		Action  string `json:"event_action"`
		Key     string `json:"dedup_key"`
		Payload struct {
			Summary string `json:"summary"`
		} `json:"payload"`
	}
	if err := json.NewDecoder(r.Body).Decode(&event); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case event.Action == "trigger" && !o.open[event.Key]:
		o.open[event.Key] = true
		o.news = append(o.news, page{at: time.Now(), summary: event.Payload.Summary})
		o.paged = true
	case event.Action == "resolve" && o.open[event.Key]:
		delete(o.open, event.Key)
		o.news = append(o.news, page{at: time.Now(), resolved: true})
	}
	w.WriteHeader(http.StatusAccepted)
}

// takeNews returns what has happened since it was last called.
func (o *onCall) takeNews() []page {
	o.mu.Lock()
	defer o.mu.Unlock()
	news := o.news
	o.news = nil
	return news
}

func (o *onCall) wasPaged() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.paged
}
