package simulator

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// Protocol names the API that a request used.
type Protocol string

const (
	Twilio Protocol = "twilio"
	Bird   Protocol = "bird"
)

// inbound is the direction of a reply.
const inbound = "inbound"

// Tag is a label on a Bird message.
type Tag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Message is a text that the gateway created.
type Message struct {
	ID       string   `json:"id"`
	Protocol Protocol `json:"protocol"`
	To       string   `json:"to"`
	From     string   `json:"from"`
	// Body is the text as posted. The switches alter only what the API shows.
	Body string `json:"body"`
	// Key is Bird's Idempotency-Key. Twilio has none; see CallbackURL.
	Key  string `json:"-"`
	Tags []Tag  `json:"-"`
	// CallbackURL is Twilio's StatusCallback as posted, with its fragment.
	CallbackURL         string `json:"-"`
	MessagingServiceSID string `json:"-"`
	// ValidityPeriod is in seconds, and zero if none was given.
	ValidityPeriod int `json:"-"`
	// Direction is Twilio's: "outbound-api" for a post, and "inbound" for a reply.
	Direction string    `json:"-"`
	Status    string    `json:"status"`
	ErrorCode int       `json:"error_code,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// SentAt is zero while the message is queued.
	SentAt time.Time `json:"sent_at,omitzero"`
	// OptOutType is what a reply's webhook says of it. The log does not.
	OptOutType string `json:"-"`
	// Injected marks a message that no post created, a reply among them.
	Injected bool `json:"-"`
}

type record struct {
	Message
	position int  // in the log
	unlisted bool // Hidden from lists until the log catches up.
	pinned   bool // by SetStatus, so delivery leaves it alone
	deleted  bool // from the log; the phone keeps it
}

// isWaiting reports whether a message in this status has yet to leave.
func isWaiting(status string) bool {
	return status == "queued" || status == "accepted" || status == "scheduled"
}

func (r *record) setStatus(status string, errorCode int) {
	r.Status, r.ErrorCode = status, errorCode
	if r.SentAt.IsZero() && !isWaiting(status) {
		r.SentAt = time.Now()
	}
}

func newID(protocol Protocol) string {
	var random [16]byte
	rand.Read(random[:])
	if protocol == Bird {
		return "sms_" + hex.EncodeToString(random[:13])
	}
	return "SM" + hex.EncodeToString(random[:])
}

func (s *Simulator) appendLocked(message Message) *record {
	rec := &record{Message: message}
	s.fileLocked(rec)
	return rec
}

// fileLocked puts a record at the end of the log and of its indexes.
func (s *Simulator) fileLocked(rec *record) {
	rec.position = len(s.log)
	s.log = append(s.log, rec)
	s.byID[rec.ID] = rec
	phone := handset(rec.To)
	s.byPhone[phone] = append(s.byPhone[phone], rec)
	for i, tag := range rec.Tags {
		if slices.Index(rec.Tags, tag) == i {
			s.byTag[tag] = append(s.byTag[tag], rec)
		}
	}
}

// createLocked logs a message and schedules the rest of its life.
func (s *Simulator) createLocked(message Message, fault Fault) *record {
	rec := s.appendLocked(message)
	if lag := cmp.Or(fault.ListAfter, s.weather.nextListLag()); lag > 0 {
		rec.unlisted = true
		s.afterLocked(lag, func() { rec.unlisted = false })
	}
	if fault.CallbacksFirst {
		return rec
	}
	queued := cmp.Or(fault.DeliverAfter, s.weather.queueTime, s.opts.DeliverAfter)
	validity := time.Duration(message.ValidityPeriod) * time.Second
	switch {
	case message.Protocol == Twilio && s.weather.overflow != nil && !s.weather.overflow.Allow():
		s.counts["queue_overflow"]++
		queued, fault.FinalStatus, fault.ErrorCode = s.opts.DeliverAfter, "failed", CodeQueueOverflow
	case validity > 0 && (queued > validity || isWaiting(fault.FinalStatus)):
		queued, fault.FinalStatus, fault.ErrorCode = validity, "failed", CodeValidityExpired
	}
	s.afterLocked(queued, func() { s.queueCallbacksLocked(s.deliverLocked(rec, fault)) })
	return rec
}

// deliverLocked moves a message to its final status and returns the callbacks due.
func (s *Simulator) deliverLocked(rec *record, fault Fault) []callbackRun {
	final := cmp.Or(fault.FinalStatus, "delivered")
	if rec.pinned || isWaiting(final) {
		return nil
	}
	rec.setStatus(final, fault.ErrorCode)
	if fault.NeverSent {
		rec.SentAt = time.Time{}
	}
	if rec.CallbackURL == "" || fault.DropCallbacks || s.switches.callbacksOff {
		return nil
	}
	message := rec.Message
	message.To = s.switches.loggedTo(message)
	return planCallbacks(message, fault)
}

// Inject adds a message that somebody else sent, and returns it with its
// defaults filled in: a delivered Twilio message from From, created now. It
// appears in lists, as their newest row whatever its date, and in Messages, but not in Texts.
func (s *Simulator) Inject(message Message) Message {
	message = asInjected(message)
	s.update(func() { s.appendLocked(message) })
	return message
}

// InjectHistory adds count messages like Inject's behind all others in the log. The newest is created at
// like.CreatedAt, and each other one a step earlier. Without like.To they go to a hundred numbers in turn.
func (s *Simulator) InjectHistory(count int, step time.Duration, like Message) {
	newest := cmp.Or(like.CreatedAt, time.Now())
	s.update(func() {
		later := s.log
		s.log = nil
		clear(s.byPhone)
		clear(s.byTag)
		for age := count - 1; age >= 0; age-- {
			message := like
			message.To = cmp.Or(like.To, fmt.Sprintf("+1303555%04d", 100+age%100))
			message.CreatedAt = newest.Add(-time.Duration(age) * step)
			s.appendLocked(asInjected(message))
		}
		for _, rec := range later {
			s.fileLocked(rec)
		}
	})
}

func asInjected(message Message) Message {
	message.Injected = true
	message.Protocol = cmp.Or(message.Protocol, Twilio)
	message.ID = cmp.Or(message.ID, newID(message.Protocol))
	message.From = cmp.Or(message.From, From)
	message.Direction = cmp.Or(message.Direction, "outbound-api")
	message.Status = cmp.Or(message.Status, "delivered")
	if message.CreatedAt.IsZero() {
		message.CreatedAt = time.Now()
	}
	if message.SentAt.IsZero() && !isWaiting(message.Status) {
		message.SentAt = message.CreatedAt
	}
	return message
}

// SetStatus changes what the API reports for a message, until the next
// SetStatus. It sends no callback.
func (s *Simulator) SetStatus(messageID, status string, errorCode int) error {
	var rec *record
	s.update(func() {
		if rec = s.byID[messageID]; rec != nil {
			rec.pinned = true
			rec.setStatus(status, errorCode)
		}
	})
	if rec == nil {
		return fmt.Errorf("simulator: no message %q", messageID)
	}
	return nil
}
