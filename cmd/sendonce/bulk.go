package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/ops/operator"
	"github.com/sendonce/sendonce/notice"
)

// bulkAction is something that an operator does to any number of notices.
type bulkAction struct {
	operator.Bulk
	past   string // As in "3 canceled".
	atOnce int
	do     func(context.Context, operator.Request) (result, error)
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
	// warns has the note printed however many notices there are.
	warns bool
}

type bulkReport struct {
	Counts  map[outcome]int `json:"counts"`
	Results []result        `json:"results"`
}

// run goes on past a refusal, and stops at a failure, which the rest would meet too.
func (act bulkAction) run(cmd *cobra.Command, steps []operator.Step) error {
	summary := bulkReport{Counts: map[outcome]int{}, Results: make([]result, len(steps))}
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(act.atOnce)
	show, by := progress(cmd), operatorName()
	var finished atomic.Int64
	for i, step := range steps {
		group.Go(func() (err error) {
			summary.Results[i], err = act.one(ctx, operator.Request{ID: step.ID, By: by, Confirmed: step.Facts})
			finished.Add(1)
			return err
		})
		show(fmt.Sprintf("%d of %d", finished.Load(), len(steps)))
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
	case summary.Counts[refused] > 0 && len(steps) == 1:
		return errors.New(steps[0].ID + ": " + summary.Results[0].Note)
	case summary.Counts[refused] > 0:
		return errors.New(counted(summary.Counts[refused], "notice") + " could not be " + act.past)
	}
	return err
}

func (act bulkAction) one(ctx context.Context, request operator.Request) (result, error) {
	id := request.ID
	r, err := act.do(ctx, request)
	if objection, ok := errors.AsType[operator.Objection](err); ok {
		return result{ID: id, Outcome: refused, Note: string(objection) + "; if you are sure all the same, add --force"}, nil
	}
	if operator.Refused(err) {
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
		if len(b.Results) <= shownRows || r.warns || r.Outcome != done && r.Outcome != unfinished {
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
