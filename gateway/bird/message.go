package bird

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

const tagName = "sendonce"

type tag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// keyTag holds a digest because a key can be longer than a tag's 64 characters.
// Bird stores it, so it may never change.
func keyTag(key string) tag { return tag{Name: tagName, Value: digest(key)} }

// record is a message in Bird's log.
type record struct {
	outcome
	Direction string    `json:"direction"`
	To        string    `json:"to"`
	From      string    `json:"from"`
	Text      string    `json:"text"`
	Tags      []tag     `json:"tags"`
	CreatedAt time.Time `json:"created_at"`
}

func (r record) inbound() bool { return r.Direction == "inbound" || r.Status == "received" }

func (r record) readable() bool { return isID(r.ID) && !r.CreatedAt.IsZero() }

func (r record) logged() gateway.Logged {
	receipt := r.receipt()
	receipt.LookedUp = true
	return gateway.Logged{
		Receipt:   receipt,
		To:        r.To,
		CreatedAt: r.CreatedAt,
		Sender:    gateway.Sender{From: r.From},
		Matches:   func(key, _ string) bool { return slices.Contains(r.Tags, keyTag(key)) },
	}
}

func isID(s string) bool { return adapter.IsToken(s, "_-") }
