package lifecycle

import (
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/internal/segments"
)

// Cost is what the notice's message costs. Each part is zero while it is unknown.
type Cost struct {
	Segments int
	// Price is an exact decimal, in Currency.
	Price    string
	Currency string
	// Country is the recipient's, which sets the price.
	Country string
}

// maxSegments is far more than the longest text takes.
const maxSegments = 255

// takeCost keeps what a receipt says of the cost. It may come long after the state has stopped moving.
func (e *Entry) takeCost(receipt gateway.Receipt) {
	cost := e.Cost
	if receipt.Segments > 0 && receipt.Segments <= maxSegments {
		cost.Segments = receipt.Segments
	}
	if receipt.Priced() {
		cost.Price, cost.Currency = receipt.Price, receipt.Currency
	}
	if cost != e.Cost {
		e.Cost, e.Unsaved.Any = cost, true
	}
	if cost.Price != "" {
		e.ForgoPrice()
	}
}

// Segments is the gateway's count, or else our own. It is zero for a mail, and for a text that is not known.
func (e *Entry) Segments() int {
	if e.Cost.Segments > 0 || !e.Traits().HasReports || e.Text == "" {
		return e.Cost.Segments
	}
	return segments.Count(e.Text)
}

// measure keeps a new message's size and country, because its share of the totals outlives its text and number.
func (e *Entry) measure() { e.Cost.Segments, e.Cost.Country = e.Segments(), policy.Country(e.To) }
