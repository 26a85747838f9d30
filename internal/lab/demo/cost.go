package demo

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/report"
)

// bill is the grand total of `sendonce report`. The simulator has one currency, so it has one row.
func (s *stage) bill(ctx context.Context) (report.ReportRow, error) {
	totals, err := report.Of(s.service.Ledger()).Report(ctx, report.Query{})
	if err != nil || len(totals.Rows) == 0 {
		return report.ReportRow{}, err
	}
	return totals.Rows[0], nil
}

// tellCost fails unless the report comes to what the gateway charged for the customers' texts.
func (s *stage) tellCost(bill report.ReportRow) error {
	var charged decimal.Decimal
	for _, message := range s.sim.Messages() {
		if !message.Injected && message.To != canaryTo {
			charged = charged.Add(s.sim.Charge(message))
		}
	}
	if price, err := decimal.NewFromString(bill.Price); err != nil || !price.Equal(charged) || bill.Currency != simulator.Currency {
		return fmt.Errorf("the report and the gateway disagree: it says %q %s, and the gateway charged %s %s", bill.Price, bill.Currency, charged, simulator.Currency)
	}
	fmt.Fprintf(s.out, "The report counts %d texts in %d segments for %s %s, which is what the gateway charged.\n", bill.Texts(), bill.Segments, charged, bill.Currency)
	return nil
}
