package audit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
)

// settle judges the suspects of those phones on fresh facts, and adopts what is clear.
func (a *auditor) settle(ctx context.Context, phones []string) error {
	var suspects []gateway.Logged
	for _, phone := range phones {
		suspects = slices.AppendSeq(suspects, maps.Values(a.suspects[phone]))
	}
	// Owners are read last, so a receipt that the service stores meanwhile is not taken for a duplicate.
	candidates, err := a.candidates(ctx, phones)
	if err != nil {
		return err
	}
	if suspects, err = a.withoutOwned(ctx, suspects); err != nil {
		return err
	}
	byPhone := map[string][]gateway.Logged{}
	for _, message := range suspects {
		byPhone[message.To] = append(byPhone[message.To], message)
	}
	var verdicts []verdict
	for _, phone := range phones {
		verdicts = append(verdicts, judge(byPhone[phone], candidates[phone], a.options.Assign)...)
		delete(a.suspects, phone)
	}
	a.report.Unmatched += len(suspects) - len(verdicts)

	// Concurrent changes share statements.
	var adoptions errgroup.Group
	adoptions.SetLimit(batchSize)
	for i := range verdicts {
		if v := &verdicts[i]; a.options.Fix && v.Kind != Duplicate && v.Kind != Unclear {
			adoptions.Go(func() error { return a.adopt(ctx, v) })
		}
	}
	err = adoptions.Wait()
	for _, v := range verdicts {
		if a.report.Findings = append(a.report.Findings, v.Finding); v.Fixed {
			a.report.Fixed++
		}
	}
	return err
}

// candidates returns, by phone, the notices that a suspect matches.
func (a *auditor) candidates(ctx context.Context, phones []string) (map[string][]*candidate, error) {
	entries, err := a.ledger.ToRecipients(ctx, phones)
	if err != nil {
		return nil, err
	}
	byPhone, byID := map[string][]*candidate{}, map[string]*candidate{}
	for _, entry := range entries {
		for _, message := range a.suspects[entry.To] {
			if matches(message, entry) {
				byID[entry.ID] = &candidate{Entry: entry}
				byPhone[entry.To] = append(byPhone[entry.To], byID[entry.ID])
				break
			}
		}
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(byID)), ledger.MaxPage) {
		page, err := a.ledger.List(ctx, ledger.Filter{IDs: ids}, ledger.MaxPage, "")
		if err != nil {
			return nil, err
		}
		for _, record := range page.Notices {
			c := byID[record.ID]
			c.arrivedAt, c.closedAt = record.CreatedAt, record.ClosedAt
			// No occurred_at is the zero time, which rules nothing out.
			c.occurredAt, _ = time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(record.OccurredAt, " ", "T", 1)))
		}
	}
	return byPhone, nil
}

func (a *auditor) adopt(ctx context.Context, v *verdict) error {
	adopted, err := a.ledger.Adopt(ctx, v.owner.Entry,
		ledger.Evidence{Receipt: v.message.Receipt, Source: ledger.FromAudit, By: a.options.By, Doubt: v.owner.Doubt()})
	switch {
	case err != nil && !errors.Is(err, ledger.ErrBadReceipt):
		return err
	case err != nil || adopted.MessageID != v.MessageID:
		v.Detail = "the ledger changed meanwhile; audit again"
	default:
		v.Fixed = true
	}
	return nil
}
