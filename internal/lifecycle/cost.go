package lifecycle

import "github.com/sendonce/sendonce/gateway"

// Cost is what the notice's message costs. Each part is zero while it is unknown.
type Cost struct {
	Segments int
	// Price is an exact decimal, in Currency.
	Price    string
	Currency string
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
