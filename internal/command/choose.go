package command

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
)

// shownRows is the most items that a command lists, where they need no attention.
const shownRows = 20

// choice is how the operator chose and confirmed the notices to act on.
type choice struct {
	filter  *readback.Filter
	dryRun  bool
	confirm uint
}

// plan is an operator.Plan as it is printed.
type plan struct {
	Count int `json:"count"`
	// Skipped counts the notices that were chosen, but that the action cannot apply to.
	Skipped int            `json:"skipped"`
	States  map[string]int `json:"states"`
	IDs     []string       `json:"ids"`
	// OptedOut counts the closed texts in the plan whose number is opted out now.
	OptedOut int `json:"opted_out,omitempty"`
	// Unproved counts the closed notices in the plan that only an operator said were not sent.
	Unproved int `json:"unproved,omitempty"`
}

func addChoiceFlags(cmd *cobra.Command) *choice {
	c := &choice{filter: addFilterFlags(addJSONFlag(cmd))}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "count and list the notices, and change nothing")
	cmd.Flags().UintVar(&c.confirm, "confirm", 0, "go ahead without asking, unless more than `N` notices match")
	return c
}

func (c *choice) run(cmd *cobra.Command, ids []string, actions operator.Actions, act operator.Bulk) error {
	filter := *c.filter
	byFilter := !reflect.ValueOf(filter).IsZero()
	if byFilter == (len(ids) > 0) {
		return fmt.Errorf("give either ids or filters, such as --prefix or --state; see `%s --help`", cmd.CommandPath())
	}
	for _, id := range ids {
		filter.IDs = append(filter.IDs, strings.TrimSpace(id))
	}
	steps := operator.Named(filter.IDs)

	if byFilter || c.dryRun {
		planned, err := actions.Plan(cmd.Context(), act, filter)
		if err != nil {
			return err
		}
		if !byFilter {
			planned.Skipped = len(steps) - len(planned.Steps)
		}
		shown := shownPlan(planned)
		describe := func(p *page) { shown.print(p, act) }
		if c.dryRun {
			return answer(cmd, shown, describe)
		}
		if err := printPage(cmd.ErrOrStderr(), describe); err != nil {
			return err
		}
		steps = planned.Steps
	}
	switch confirmed := cmd.Flags().Changed("confirm"); {
	case confirmed && uint(len(steps)) > c.confirm:
		return fmt.Errorf("nothing was changed: --confirm allows %d, and the count is now %d", c.confirm, len(steps))
	case !confirmed && byFilter && len(steps) > 0:
		if err := askForCount(cmd, len(steps)); err != nil {
			return err
		}
	}
	return runBulk(cmd, actions, act, steps)
}

func shownPlan(planned operator.Plan) plan {
	shown := plan{Count: len(planned.Steps), Skipped: planned.Skipped, States: map[string]int{}, IDs: []string{}}
	for _, step := range planned.Steps {
		shown.IDs = append(shown.IDs, step.ID)
		shown.States[explain.Standing(step.State, step.Reason)]++
		if step.Unproved {
			shown.Unproved++
		}
		if step.OptedOut && step.State.Closed() {
			shown.OptedOut++
		}
	}
	return shown
}

func (pl plan) print(p *page, act operator.Bulk) {
	p.row(counted(pl.Count, "notice") + " can be " + act.Past + ".")
	for _, state := range slices.Sorted(maps.Keys(pl.States)) {
		p.row("  "+state, number(pl.States[state]))
	}
	if pl.Count > shownRows {
		p.row("The first: " + strings.Join(pl.IDs[:shownRows], " "))
	} else if pl.Count > 0 {
		p.row("Ids: " + strings.Join(pl.IDs, " "))
	}
	if pl.OptedOut > 0 {
		p.row(number(pl.OptedOut) + " of them will not go as a text while the number is opted out.")
	}
	if pl.Unproved > 0 {
		p.row("For " + number(pl.Unproved) + " of them, it was never proved that nothing was sent.")
	}
	if pl.Skipped > 0 {
		p.row("Skipping " + number(pl.Skipped) + ": a notice must be " + act.Needs + ".")
	}
}

func askForCount(cmd *cobra.Command, count int) error {
	cmd.PrintErrf("Type %d to go ahead: ", count)
	answer := make(chan string, 1)
	go func() {
		lines := bufio.NewScanner(cmd.InOrStdin())
		lines.Scan() // No answer is a wrong answer.
		answer <- lines.Text()
	}()
	select {
	case typed := <-answer:
		if strings.ReplaceAll(strings.TrimSpace(typed), ",", "") == number(count) {
			return nil
		}
	case <-cmd.Context().Done():
	}
	cmd.PrintErrln()
	return errors.New("nothing was changed: type the count, or pass --confirm " + number(count))
}
