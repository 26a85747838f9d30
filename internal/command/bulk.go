package command

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/operator"
)

func runBulk(cmd *cobra.Command, actions operator.Actions, act operator.Bulk, steps []operator.Step) error {
	show := progress(cmd)
	ran, failure := actions.Run(cmd.Context(), act, steps, operatorName(), func(ended int) { show(fmt.Sprintf("%d of %d", ended, len(steps))) })
	for i, result := range ran.Results {
		if objection, ok := errors.AsType[operator.Objection](result.Refusal); ok {
			ran.Results[i].Note = string(objection) + "; if you are sure all the same, add --force"
		}
	}
	err := answer(cmd, ran, func(p *page) { printBulk(p, ran, act.Past) })
	switch refused := ran.Counts[operator.Declined]; {
	case failure != nil:
		return fmt.Errorf("stopped with %s unfinished: %w", counted(ran.Counts[operator.Unfinished], "notice"), failure)
	case refused > 0 && len(steps) == 1:
		return errors.New(steps[0].ID + ": " + ran.Results[0].Note)
	case refused > 0:
		return errors.New(counted(refused, "notice") + " could not be " + act.Past)
	}
	return err
}

func printBulk(p *page, ran operator.Report, past string) {
	label := func(o operator.Outcome) string {
		return cmp.Or(map[operator.Outcome]string{operator.Done: past, operator.FoundSent: "found sent", operator.InDoubt: "left in doubt"}[o], string(o))
	}
	for _, r := range ran.Results {
		if len(ran.Results) <= shownRows || r.Warns || r.Outcome != operator.Done && r.Outcome != operator.Unfinished {
			p.row(r.ID, label(r.Outcome), r.Note)
		}
	}
	var sums []string
	for _, o := range operator.Outcomes() {
		if o == operator.Done || ran.Counts[o] > 0 {
			sums = append(sums, number(ran.Counts[o])+" "+label(o))
		}
	}
	if len(ran.Results) != 1 {
		p.row(strings.Join(sums, ", ") + ".")
	}
}
