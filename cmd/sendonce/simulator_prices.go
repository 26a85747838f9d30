package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// simulatorPrices holds the flags that say what the simulator charges, and when.
type simulatorPrices struct {
	price, currency string
	delay           time.Duration
}

func (p *simulatorPrices) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.price, "price", simulator.SegmentPrice, "charge this `amount` for each segment")
	flags.StringVar(&p.currency, "currency", simulator.Currency, "charge in the currency with this `code`")
	flags.DurationVar(&p.delay, "price-lag", 0, "price each message this long after it was sent")
}

var (
	simulatedPrice    = regexp.MustCompile(`^[0-9]{1,6}(\.[0-9]{1,9})?$`)
	simulatedCurrency = regexp.MustCompile(`^[A-Za-z]{3}$`)
)

func (p *simulatorPrices) apply(options *simulator.Options) error {
	switch {
	case !simulatedPrice.MatchString(p.price):
		return fmt.Errorf("--price: %q is not an amount such as 0.0079", p.price)
	case !simulatedCurrency.MatchString(p.currency):
		return fmt.Errorf("--currency: %q is not a code such as USD", p.currency)
	case p.delay < 0:
		return errors.New("--price-lag cannot be negative")
	}
	options.Price, options.Currency, options.PriceDelay = p.price, strings.ToUpper(p.currency), p.delay
	return nil
}
