package operator

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/notice"
)

// Outcome is what a bulk action did to one notice.
type Outcome string

const (
	Done      Outcome = "done"
	Unchanged Outcome = "unchanged"
	FoundSent Outcome = "found_sent"
	InDoubt   Outcome = "in_doubt"
	Declined  Outcome = "refused"
	// Unfinished is for a notice that was not tried, or whose change may not have been stored.
	Unfinished Outcome = "unfinished"
)

// Outcomes lists them in the order in which people read them.
func Outcomes() []Outcome {
	return []Outcome{Done, Unchanged, FoundSent, InDoubt, Declined, Unfinished}
}

type Result struct {
	ID        string       `json:"id"`
	Outcome   Outcome      `json:"outcome"`
	State     notice.State `json:"state,omitempty"`
	MessageID string       `json:"message_id,omitempty"`
	ResentAs  string       `json:"resent_as,omitempty"`
	Note      string       `json:"note,omitempty"`
	// Warns is set if the note should be read however many notices there are.
	Warns bool `json:"-"`
	// OptedOut is set for a resend to a number that is opted out, which no text can reach.
	OptedOut bool `json:"-"`
	// Refusal is why it was declined.
	Refusal error `json:"-"`
}

// Report has a count for every outcome, and a result for every step.
type Report struct {
	Counts  map[Outcome]int `json:"counts"`
	Results []Result        `json:"results"`
}

// Run goes on past a refusal, and stops at a failure, which the rest would meet too. The report is whole even then.
// Progress, if given, is told how many steps have ended.
func (a Actions) Run(ctx context.Context, action Bulk, steps []Step, by string, progress func(ended int)) (Report, error) {
	report := Report{Counts: map[Outcome]int{}, Results: make([]Result, len(steps))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(action.atOnce)
	var ended atomic.Int64
	for i, step := range steps {
		group.Go(func() (err error) {
			report.Results[i], err = a.take(ctx, action, Request{ID: step.ID, By: by, Confirmed: step.Facts})
			ended.Add(1)
			return err
		})
		if progress != nil {
			progress(int(ended.Load()))
		}
	}
	err := group.Wait()
	for _, outcome := range Outcomes() {
		report.Counts[outcome] = 0
	}
	for _, result := range report.Results {
		report.Counts[result.Outcome]++
	}
	return report, err
}

func (a Actions) take(ctx context.Context, action Bulk, r Request) (result Result, err error) {
	if err = ctx.Err(); err == nil {
		result, err = action.do(ctx, a, r)
	}
	switch {
	case Refused(err):
		return Result{ID: r.ID, Outcome: Declined, State: result.State, MessageID: result.MessageID, Note: err.Error(), Refusal: err}, nil
	case err != nil:
		return Result{ID: r.ID, Outcome: Unfinished}, err
	}
	result.ID = r.ID
	return result, nil
}
