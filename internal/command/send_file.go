package command

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/edge/noticefile"
)

type sendReport struct {
	DryRun bool `json:"dry_run,omitempty"`
	noticefile.Sent
}

func (r sendReport) String() string {
	counts := fmt.Sprintf("%d created, %d repeated, %d refused", r.Created, r.Repeated, r.Refused)
	if r.PassedOver > 0 {
		counts += "; passed over " + counted(r.PassedOver, "further item")
	}
	if r.Unconfigured > 0 {
		counts += fmt.Sprintf("; %d of the new would wait unsent", r.Unconfigured)
	}
	if r.DryRun {
		return "Dry run, so nothing is stored. It would give " + counts
	}
	return counts
}

func (f *sendFlags) sendFile(cmd *cobra.Command, offer noticefile.Offerer, input io.Reader) error {
	options := noticefile.Options{Defaults: f.notice, Headings: f.headings, File: f.file}
	show := progress(cmd)
	sent, err := noticefile.Send(cmd.Context(), input, options, offer, func(sent noticefile.Sent, notes []string, problems []noticefile.Problem) {
		for _, note := range notes {
			cmd.PrintErrln("note:", note)
		}
		for _, problem := range problems {
			cmd.PrintErrf("%s: %s\n", problem.Place, plain(problem.Problem))
		}
		show(fmt.Sprintf("up to %s: %s", sent.Last, sendReport{f.dryRun, sent}))
	})
	if err != nil && sent.Last.Line == 0 {
		return err
	}
	shown := sendReport{f.dryRun, sent}
	printErr := answer(cmd, shown, func(p *page) { p.row(shown.String() + ".") })
	switch {
	case err != nil:
		return fmt.Errorf("stopped after %s, and it is safe to run again: %w", sent.Last, err)
	case f.dryRun && sent.Refused+sent.Unconfigured > 0:
		return errors.New(counted(sent.Refused+sent.Unconfigured, "line") + " would not be sent; mend and run again")
	case sent.Refused > 0:
		return errors.New(counted(sent.Refused, "line") + " refused; mend and run again, which sends nothing twice")
	}
	return printErr
}
