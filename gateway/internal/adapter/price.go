package adapter

import (
	"strings"

	"github.com/sendonce/sendonce/gateway"
)

// WithPrice gives the receipt a provider's price, in which a charge may be negative and the currency in
// either case. A price that is missing or cannot be read stays unknown.
func WithPrice(receipt gateway.Receipt, amount, currency string) gateway.Receipt {
	priced := receipt
	priced.Price, priced.Currency = strings.TrimPrefix(amount, "-"), strings.ToUpper(currency)
	if !priced.Priced() {
		return receipt
	}
	return priced
}
