package webhook

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// outcome is a job's args, as the ledger writes them. It holds no phone number or text.
type outcome struct {
	NoticeID  string        `json:"notice_id"`
	Sequence  int64         `json:"sequence"`
	At        string        `json:"at"`
	State     notice.State  `json:"state"`
	Reason    notice.Reason `json:"reason"`
	Detail    string        `json:"detail"`
	MessageID string        `json:"message_id"`
	ResendOf  string        `json:"resend_of"`
}

func (outcome) Kind() string { return ledger.WebhookKind }

// event is the body of a webhook, in the layout that Standard Webhooks recommends.
type event struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      eventData `json:"data"`
}

// eventData names its fields as a notice that is read back does.
type eventData struct {
	ID        string        `json:"id"`
	Sequence  int64         `json:"sequence"`
	State     notice.State  `json:"state"`
	Reason    notice.Reason `json:"reason"`
	Detail    string        `json:"detail"`
	MessageID string        `json:"message_id"`
	ResendOf  string        `json:"resend_of,omitempty"`
}

func (o outcome) body() ([]byte, error) {
	at, err := time.Parse(time.RFC3339, o.At)
	if err != nil || o.NoticeID == "" || o.State == "" {
		// River reports misshapen args with this error, and the error handler then sets the job aside.
		return nil, &json.UnmarshalTypeError{Value: "object without notice_id, state or at", Type: reflect.TypeFor[outcome]()}
	}
	return json.Marshal(event{"notice." + string(o.State), at.UTC(), eventData{
		ID: o.NoticeID, Sequence: o.Sequence, State: o.State, Reason: o.Reason, Detail: o.Detail, MessageID: o.MessageID, ResendOf: o.ResendOf,
	}})
}

// webhookID is the same on every attempt. It is a digest because a notice's id may hold a
// full stop, which separates the parts of what is signed.
func (o outcome) webhookID() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %d", o.NoticeID, o.Sequence))
	return fmt.Sprintf("msg_%x", digest[:16])
}
