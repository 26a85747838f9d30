package gateway

import "regexp"

var (
	pricePattern    = regexp.MustCompile(`^[0-9]{1,12}(\.[0-9]{1,12})?$`)
	currencyPattern = regexp.MustCompile(`^[A-Z]{3}$`)
)

// Priced reports whether the receipt has a price and a currency, each in its stated form.
func (r Receipt) Priced() bool {
	return r.Price != "" && pricePattern.MatchString(r.Price) && currencyPattern.MatchString(r.Currency)
}
