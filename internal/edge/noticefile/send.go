package noticefile

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/intake"
)

// keptProblems bounds the memory that a file of bad lines can take.
const keptProblems = 1000

// BusyPatience is how long an Offerer waits for a transaction that has offered the same id.
const BusyPatience = 5 * time.Second

// Offerer answers offers in their order: the ledger does, or a dry run.
type Offerer func(context.Context, []intake.Offer) ([]intake.Result, error)

// Sent says what became of a file so far.
type Sent struct {
	Created  int `json:"created"`
	Repeated int `json:"repeated"`
	Refused  int `json:"refused"`
	// Unconfigured counts those among Created that a dry run finds would wait for the settings.
	Unconfigured int `json:"unconfigured,omitempty"`
	// PassedOver counts the rows that only add an item to the one above.
	PassedOver int       `json:"passed_over,omitempty"`
	Problems   []Problem `json:"problems"`
	// Last is the last entry that was answered, or zero.
	Last Place `json:"-"`
}

type Problem struct {
	Place
	ID      string `json:"id,omitempty"`
	Problem string `json:"problem"`
}

// Send offers a file's notices. After each batch it calls tell with the totals, and with all of that batch's notes and problems.
func Send(ctx context.Context, input io.Reader, options Options, offer Offerer, tell func(sent Sent, notes []string, problems []Problem)) (Sent, error) {
	sent := Sent{Problems: []Problem{}}
	err := Batches(ctx, input, options, func(batch []Entry) error {
		var notes []string
		entries := slices.DeleteFunc(batch, func(entry Entry) bool { return entry.FurtherItem })
		offers := make([]intake.Offer, len(entries))
		for i, entry := range entries {
			offers[i], notes = entry.Offer, append(notes, entry.Notes...)
		}
		results, err := offer(ctx, offers)
		if err != nil {
			return err
		}
		var problems []Problem
		for i, result := range results {
			if sent.count(entries[i].Place, result); result.Problem != "" {
				problems = append(problems, Problem{sent.Last, fmt.Sprintf("%.128s", result.ID), result.Problem})
			}
		}
		sent.Problems = append(sent.Problems, problems[:min(len(problems), keptProblems-len(sent.Problems))]...)
		sent.PassedOver += len(batch) - len(entries)
		tell(sent, notes, problems)
		return nil
	})
	return sent, err
}

func (s *Sent) count(place Place, result intake.Result) {
	switch s.Last = place; result.Status {
	case intake.Created:
		if s.Created++; result.Problem != "" {
			s.Unconfigured++
		}
	case intake.Repeated:
		s.Repeated++
	default:
		s.Refused++
	}
}
