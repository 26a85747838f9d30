package bird

import (
	"encoding/json"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

// charge is the part of a message that says what it costs. It is decoded apart from the
// rest, because Bird has changed its shape before, and a receipt is worth having without it.
type charge struct {
	Segments json.RawMessage `json:"segments"`
	Cost     json.RawMessage `json:"cost"`
}

func (c charge) addTo(receipt gateway.Receipt) gateway.Receipt {
	var segments struct {
		Count uint8 `json:"count"`
	}
	if json.Unmarshal(c.Segments, &segments) == nil {
		receipt.Segments = int(segments.Count)
	}
	var cost struct {
		Amount   json.Number `json:"amount"`
		Currency string      `json:"currency_code"`
	}
	if json.Unmarshal(c.Cost, &cost) != nil {
		return receipt
	}
	return adapter.WithPrice(receipt, cost.Amount.String(), cost.Currency)
}
