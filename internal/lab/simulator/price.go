package simulator

import (
	"strings"
	"time"
	"unicode/utf16"

	"github.com/shopspring/decimal"
)

// SegmentPrice and Currency are the defaults of Options.Price and Options.Currency.
const (
	SegmentPrice = "0.0079"
	Currency     = "USD"
)

// failureFee is all that a message costs which failed inside the gateway.
var failureFee = decimal.New(1, -3)

// SetPricesHidden keeps every message unpriced for as long as it is on.
func (s *Simulator) SetPricesHidden(on bool) { s.update(func() { s.switches.pricesHidden = on }) }

// Charge returns what a message costs once it has left the queue, whether or not the API shows that yet.
func (s *Simulator) Charge(message Message) decimal.Decimal {
	if message.Status == "failed" {
		return failureFee
	}
	return s.segmentPrice.Mul(decimal.NewFromInt(int64(segments(message.Body))))
}

// shownLocked returns the message as the API shows it now.
func (s *Simulator) shownLocked(message Message) shownMessage {
	shown := shownMessage{Message: s.switches.shown(message), segments: segments(message.Body), currency: s.opts.Currency}
	if !s.switches.pricesHidden && !message.SentAt.IsZero() && time.Since(message.SentAt) >= s.opts.PriceDelay {
		shown.price = new(s.Charge(message))
	}
	return shown
}

type shownMessage struct {
	Message
	segments int
	// price is nil until the message is priced.
	price    *decimal.Decimal
	currency string
}

// GSM-7 has these beside most of ASCII. The escaped ones take two units.
const (
	gsmExtra   = "\n\r¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ"
	gsmEscaped = "\f^{}\\[]~|€"
)

// gsmUnits is zero for a character that GSM-7 lacks.
func gsmUnits(r rune) int {
	switch {
	case strings.ContainsRune(gsmEscaped, r):
		return 2
	case ' ' <= r && r < '~' && r != '`', strings.ContainsRune(gsmExtra, r):
		return 1
	}
	return 0
}

// segments counts a text's parts. No character is split between two.
func segments(body string) int {
	units, whole, part := gsmUnits, 160, 153
	if strings.ContainsFunc(body, func(r rune) bool { return gsmUnits(r) == 0 }) {
		units, whole, part = utf16.RuneLen, 70, 67
	}
	total, parts, filled := 0, 1, 0
	for _, r := range body {
		size := units(r)
		if filled+size > part {
			parts, filled = parts+1, 0
		}
		total, filled = total+size, filled+size
	}
	if total <= whole {
		return 1
	}
	return parts
}
