package simulator

import (
	"net/http"
	"strings"
	"time"
)

// Purge deletes from the log every message older than age that has left the queue.
// Lists and fetches no longer show it. Texts and Messages still do.
func (s *Simulator) Purge(age time.Duration) { s.update(func() { s.purgeLocked(age) }) }

// SetRetention keeps purging the messages older than age, as a shop's own clean-up job would. Zero stops that.
func (s *Simulator) SetRetention(age time.Duration) {
	s.update(func() {
		if s.switches.retention > 0 {
			s.purgeLocked(s.switches.retention)
		}
		s.switches.retention = age
	})
}

func (s *Simulator) purgeLocked(age time.Duration) {
	for _, rec := range s.log {
		rec.deleted = rec.deleted || rec.isDoneAndOlder(age)
	}
}

func (r *record) isDoneAndOlder(age time.Duration) bool {
	return !isWaiting(r.Status) && time.Since(r.CreatedAt) >= age
}

func (s *Simulator) isDeletedLocked(rec *record) bool {
	return rec.deleted || s.switches.retention > 0 && rec.isDoneAndOlder(s.switches.retention)
}

// Delete removes one message from the log, as Purge does. It reports whether the log held it.
func (s *Simulator) Delete(messageID string) (held bool) {
	s.update(func() {
		if rec := s.byID[messageID]; rec != nil {
			held, rec.deleted = !s.isDeletedLocked(rec), true
		}
	})
	return held
}

func (s *Simulator) twilioDelete(w http.ResponseWriter, r *http.Request) {
	var problem int
	s.update(func() {
		switch rec := s.byID[strings.TrimSuffix(r.PathValue("file"), ".json")]; {
		case !s.twilioAuthorized(r):
			problem = CodeUnauthorized
		case rec == nil || rec.Protocol != Twilio || s.isDeletedLocked(rec):
			problem = CodeNotFound
		case isWaiting(rec.Status):
			problem = codeNotComplete
		default:
			rec.deleted = true
		}
	})
	if problem != 0 {
		refusal(Twilio, problem, 0).write(w)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
