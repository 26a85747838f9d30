package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/edge/noticefile"
	"github.com/sendonce/sendonce/internal/intake"
)

// keptProblems bounds the memory that a file of bad lines can take.
const keptProblems = 1000

// offerer answers offers in their order: the ledger does, or a dry run. In a dry run, a created notice with a problem is one that would wait.
type offerer func(context.Context, []intake.Offer) ([]intake.Result, error)

type sendReport struct {
	DryRun   bool `json:"dry_run,omitempty"`
	Created  int  `json:"created"`
	Repeated int  `json:"repeated"`
	Refused  int  `json:"refused"`
	// Unconfigured counts those among Created that a dry run finds would wait for the settings.
	Unconfigured int           `json:"unconfigured,omitempty"`
	Problems     []lineProblem `json:"problems"`
}

type lineProblem struct {
	noticefile.Place
	ID      string `json:"id,omitempty"`
	Problem string `json:"problem"`
}

func (r *sendReport) String() string {
	counts := fmt.Sprintf("%d created, %d repeated, %d refused", r.Created, r.Repeated, r.Refused)
	if r.Unconfigured > 0 {
		counts += fmt.Sprintf("; %d of the new would wait unsent", r.Unconfigured)
	}
	if r.DryRun {
		return "Dry run, so nothing is stored. It would give " + counts
	}
	return counts
}

func sendFile(cmd *cobra.Command, offer offerer, input io.Reader, options noticefile.Options, dry bool) error {
	sent, show := &sendReport{DryRun: dry, Problems: []lineProblem{}}, progress(cmd)
	var last noticefile.Place
	var unused atomic.Pointer[[]string] // The file is read in a goroutine of its own.
	options.Unused = func(columns []string) { unused.Store(&columns) }
	err := noticefile.Batches(cmd.Context(), input, options, func(entries []noticefile.Entry) error {
		if columns := unused.Swap(nil); columns != nil {
			cmd.PrintErrln("note: these columns are not fields of a notice, so a row with no template does not use them:", strings.Join(*columns, ", "))
		}
		offers := make([]intake.Offer, len(entries))
		for i, entry := range entries {
			offers[i] = entry.Offer
		}
		results, err := offer(cmd.Context(), offers)
		if err != nil {
			return err
		}
		for i, entry := range entries {
			sent.add(cmd, entry.Place, results[i])
			last = entry.Place
		}
		show(fmt.Sprintf("up to %s: %s", last, sent))
		return nil
	})
	if err != nil && last.Line == 0 {
		return err
	}
	printErr := report(cmd, sent, func(p *page) { p.row(sent.String() + ".") })
	switch {
	case err != nil:
		return fmt.Errorf("stopped after %s, and it is safe to run again: %w", last, err)
	case dry && sent.Refused+sent.Unconfigured > 0:
		return errors.New(counted(sent.Refused+sent.Unconfigured, "line") + " would not be sent; mend and run again")
	case sent.Refused > 0:
		return errors.New(counted(sent.Refused, "line") + " refused; mend and run again, which sends nothing twice")
	}
	return printErr
}

func (r *sendReport) add(cmd *cobra.Command, place noticefile.Place, result intake.Result) {
	switch result.Status {
	case intake.Created:
		if r.Created++; result.Problem != "" {
			r.Unconfigured++
		}
	case intake.Repeated:
		r.Repeated++
	default:
		r.Refused++
	}
	if result.Problem == "" {
		return
	}
	cmd.PrintErrf("%s: %s\n", place, plain(result.Problem))
	if len(r.Problems) < keptProblems {
		r.Problems = append(r.Problems, lineProblem{place, shorten(result.ID, 128), result.Problem})
	}
}
