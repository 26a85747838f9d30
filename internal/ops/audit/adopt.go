package audit

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/lookup"
)

// decide judges the suspects of those handsets on fresh facts, and acts on what is clear.
func (a *auditor) decide(ctx context.Context, handsets []string) error {
	var suspects []gateway.Logged
	for _, handset := range handsets {
		suspects = slices.AppendSeq(suspects, maps.Values(a.suspects[handset]))
	}
	// Owners are read last, so a receipt that the service stores meanwhile is not taken for a duplicate.
	candidates, err := a.candidates(ctx, suspects)
	if err != nil {
		return err
	}
	a.report.Owned += len(suspects)
	if suspects, err = a.WithoutOwned(ctx, suspects); err != nil {
		return err
	}
	a.report.Owned -= len(suspects)
	byHandset := map[string][]gateway.Logged{}
	for _, message := range suspects {
		handset := a.Handset(message.To)
		byHandset[handset] = append(byHandset[handset], message)
	}
	var verdicts []verdict
	for _, handset := range handsets {
		for _, v := range judge(byHandset[handset], candidates[handset], a.options.Assign) {
			if v.owner == nil {
				a.keepUnmatched(v.message)
			} else {
				v.Route, _ = a.logs[v.MessageID].RouteOf(v.message, v.owner.Entry)
				verdicts = append(verdicts, v)
			}
		}
		delete(a.suspects, handset)
	}

	// Concurrent changes share statements.
	var changes errgroup.Group
	changes.SetLimit(batchSize)
	for i := range verdicts {
		switch v := &verdicts[i]; {
		case v.textedTwice:
			changes.Go(func() error { return a.Ledger.NoteSecondMessage(ctx, v.NoticeID, v.MessageID) })
		case a.options.Fix && v.Kind != Duplicate && v.Kind != Unclear:
			changes.Go(func() error { return a.adopt(ctx, v) })
		}
	}
	err = changes.Wait()
	for _, v := range verdicts {
		if a.report.Findings = append(a.report.Findings, v.Finding); v.Fixed {
			a.report.Fixed++
		}
	}
	return err
}

// candidates returns, by handset, the notices that a suspect matches.
func (a *auditor) candidates(ctx context.Context, suspects []gateway.Logged) (map[string][]*candidate, error) {
	entries, err := a.RecipientsOf(ctx, suspects)
	if err != nil {
		return nil, err
	}
	byHandset, byID := map[string][]*candidate{}, map[string]*candidate{}
	for handset, notices := range entries {
		messages := slices.Collect(maps.Values(a.suspects[handset]))
		for _, entry := range notices {
			c := &candidate{Entry: entry}
			for _, message := range messages {
				if id := message.Receipt.MessageID; !a.logs[id].Fits(message, entry) {
					c.barred = append(c.barred, id)
				}
			}
			if len(c.barred) < len(messages) {
				byID[entry.ID], byHandset[handset] = c, append(byHandset[handset], c)
			}
		}
	}
	timelines, err := a.sql.timelines(ctx, slices.Collect(maps.Keys(byID)))
	for id, times := range timelines {
		byID[id].times = times
	}
	return byHandset, err
}

func (a *auditor) adopt(ctx context.Context, v *verdict) error {
	evidence := lifecycle.Evidence{Receipt: v.message.Receipt, Source: lifecycle.FromAudit, By: a.options.By, Doubt: v.owner.Doubt()}
	adopted, err := a.Ledger.ChangeFrom(ctx, v.owner.Entry, func(e *lifecycle.Entry) error {
		return e.AdoptThrough(v.Route, a.logs[v.MessageID].ContractOf(v.Route), evidence)
	})
	switch {
	case err != nil && !errors.Is(err, lifecycle.ErrBadReceipt):
		return err
	case err != nil || adopted.MessageID != v.MessageID:
		v.Detail = "the ledger changed meanwhile; audit again"
	default:
		v.Fixed = true
	}
	return nil
}

// checkAssignments reports each assignment that had no effect, unless an earlier audit has carried it out.
func (a *auditor) checkAssignments(ctx context.Context) error {
	assigned := slices.Sorted(maps.Keys(a.options.Assign))
	owners, err := lookup.Of(a.Ledger).Owners(ctx, assigned)
	if err != nil {
		return err
	}
	for _, f := range a.report.Findings {
		if f.Kind != Unclear {
			owners[f.MessageID] = f.NoticeID
		}
	}
	a.report.Unassigned = slices.DeleteFunc(assigned, func(id string) bool { return owners[id] == a.options.Assign[id] })
	return nil
}
