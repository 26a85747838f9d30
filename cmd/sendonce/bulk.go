package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/operator"
	"github.com/sendonce/sendonce/notice"
)

// bulkAction is something that an operator does to any number of notices.
type bulkAction struct {
	past   string // As in "3 canceled".
	atOnce int
	// states are searched when the filters name none.
	states []notice.State
	// applies picks the notices worth counting, and needs says the same in words.
	applies func(ledger.Record) bool
	needs   string
	do      func(ctx context.Context, id string) (result, error)
}

type outcome string

const (
	done      outcome = "done"
	unchanged outcome = "unchanged"
	foundSent outcome = "found_sent"
	inDoubt   outcome = "in_doubt"
	refused   outcome = "refused"
	// unfinished is for a notice that was not tried, or whose change may not have been stored.
	unfinished outcome = "unfinished"
)

var outcomes = []outcome{done, unchanged, foundSent, inDoubt, refused, unfinished}

type result struct {
	ID        string       `json:"id"`
	Outcome   outcome      `json:"outcome"`
	State     notice.State `json:"state,omitempty"`
	MessageID string       `json:"message_id,omitempty"`
	ResentAs  string       `json:"resent_as,omitempty"`
	Note      string       `json:"note,omitempty"`
}

type bulkReport struct {
	Counts  map[outcome]int `json:"counts"`
	Results []result        `json:"results"`
}

// run goes on past a refusal, and stops at a failure, which the rest would meet too.
func (act bulkAction) run(cmd *cobra.Command, ids []string) error {
	summary := bulkReport{Counts: map[outcome]int{}, Results: make([]result, len(ids))}
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(act.atOnce)
	show := progress(cmd)
	var finished atomic.Int64
	for i, id := range ids {
		group.Go(func() (err error) {
			summary.Results[i], err = act.one(ctx, id)
			finished.Add(1)
			return err
		})
		show(fmt.Sprintf("%d of %d", finished.Load(), len(ids)))
	}
	failure := group.Wait()
	for _, o := range outcomes {
		summary.Counts[o] = 0
	}
	for _, r := range summary.Results {
		summary.Counts[r.Outcome]++
	}
	err := report(cmd, summary, func(p *page) { summary.print(p, act.past) })
	switch {
	case failure != nil:
		return fmt.Errorf("stopped with %s unfinished: %w", counted(summary.Counts[unfinished], "notice"), failure)
	case summary.Counts[refused] > 0 && len(ids) == 1:
		return errors.New(ids[0] + ": " + summary.Results[0].Note)
	case summary.Counts[refused] > 0:
		return errors.New(counted(summary.Counts[refused], "notice") + " could not be " + act.past)
	}
	return err
}

func (act bulkAction) one(ctx context.Context, id string) (result, error) {
	r, err := act.do(ctx, id)
	if _, forbidden := errors.AsType[ledger.Refusal](err); forbidden || errors.Is(err, ledger.ErrNotFound) || errors.Is(err, operator.ErrBadMessageID) {
		return result{ID: id, Outcome: refused, Note: err.Error()}, nil
	}
	if err != nil {
		return result{ID: id, Outcome: unfinished}, err
	}
	r.ID = id
	return r, nil
}

func (b bulkReport) print(p *page, past string) {
	labels := map[outcome]string{
		done: past, unchanged: "unchanged", foundSent: "found sent", inDoubt: "left in doubt", refused: "refused", unfinished: "unfinished",
	}
	for _, r := range b.Results {
		if len(b.Results) <= shownRows || r.Outcome != done && r.Outcome != unfinished {
			p.row(r.ID, labels[r.Outcome], r.Note)
		}
	}
	var sums []string
	for _, o := range outcomes {
		if o == done || b.Counts[o] > 0 {
			sums = append(sums, number(b.Counts[o])+" "+labels[o])
		}
	}
	if len(b.Results) != 1 {
		p.row(strings.Join(sums, ", ") + ".")
	}
}
