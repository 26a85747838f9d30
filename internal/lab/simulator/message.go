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
	// Direction is Twilio's: "outbound-api" unless injected otherwise.
	Direction string    `json:"-"`
	Status    string    `json:"status"`
	ErrorCode int       `json:"error_code,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// SentAt is zero while the message is queued.
	SentAt time.Time `json:"sent_at,omitzero"`
	// Injected marks a message that no post created.
	Injected bool `json:"-"`
}

type record struct {
	Message
	position int  // in the log
	unlisted bool // for now
	pinned   bool // by SetStatus, so delivery leaves it alone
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
	rec := &record{Message: message, position: len(s.log)}
	s.log = append(s.log, rec)
	s.byID[rec.ID] = rec
	s.byPhone[rec.To] = append(s.byPhone[rec.To], rec)
	for i, tag := range rec.Tags {
		if slices.Index(rec.Tags, tag) == i {
			s.byTag[tag] = append(s.byTag[tag], rec)
		}
	}
	return rec
}

// createLocked logs a message and schedules the rest of its life.
func (s *Simulator) createLocked(message Message, fault Fault) *record {
	rec := s.appendLocked(message)
	if fault.ListAfter > 0 {
		rec.unlisted = true
		s.afterLocked(fault.ListAfter, func() { rec.unlisted = false })
	}
	if !fault.CallbacksFirst {
		s.afterLocked(cmp.Or(fault.DeliverAfter, s.opts.DeliverAfter), func() {
			s.queueCallbacksLocked(s.deliverLocked(rec, fault))
		})
	}
	return rec
}

// deliverLocked moves a message to its final status and returns the callbacks due.
func (s *Simulator) deliverLocked(rec *record, fault Fault) []callbackRun {
	final := cmp.Or(fault.FinalStatus, "delivered")
	if rec.pinned || isWaiting(final) {
		return nil
	}
	rec.setStatus(final, fault.ErrorCode)
	if rec.CallbackURL == "" || fault.DropCallbacks || s.switches.callbacksOff {
		return nil
	}
	return planCallbacks(rec.Message, fault)
}

// Inject adds a message that somebody else sent, and returns it with its
// defaults filled in: a delivered Twilio message from From, created now. It
// appears in lists and in Messages, but not in Texts.
func (s *Simulator) Inject(message Message) Message {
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
	s.update(func() { s.appendLocked(message) })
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
