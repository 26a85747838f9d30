package command

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ops/optouts"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/table"
)

func optoutCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "optout",
		Short: "Add, lift, check or import opt-outs",
		Long: `An opt-out stops texts to one number, until the customer replies START or you lift it.
It holds for every brand, unless you name one. A customer's STOP makes one by itself, for
the brands of the sender that got it. It outlives forget, retention and changes of settings.`,
		Example: `  sendonce optout add +12025550142
  sendonce optout check +12025550142
  sendonce optout lift +12025550142 --brand acme
  sendonce optout import unsubscribed.csv`,
		Args: cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to do: optout add, lift, check or import; see `sendonce optout --help`")
		},
	}
	const phone = "phone number, in quotes if it has spaces"
	var file table.Options
	importFile := func(cmd *cobra.Command, path string, scope optouts.Scope) error {
		return importOptOuts(cmd, path, scope, file)
	}
	cmd.AddCommand(
		withOptOutFlags(env, addOptOut, &cobra.Command{
			Use: "add PHONE", Short: "Stop texts to a number, and close its pending notices", Args: oneArgument(phone),
			Example: `  sendonce optout add "(202) 555-0142" --country US`,
		}),
		withOptOutFlags(env, liftOptOut, &cobra.Command{
			Use: "lift PHONE", Short: "Allow texts to a number again", Args: oneArgument(phone),
			Long: `Allow texts to a number again, at the customer's wish. Notices that were closed stay closed.
Without --brand, it lifts what holds for every brand, and the brand default's, and names what remains.
A gateway that had a STOP goes on refusing until the customer sends it START.`,
			Example: `  sendonce optout lift +12025550142`,
		}),
		withOptOutFlags(env, checkOptOut, &cobra.Command{
			Use: "check PHONE", Short: "Say since when and why a number has opted out", Args: oneArgument(phone),
			Long:    "Say since when and why a number has opted out. Without --brand, it looks at every brand.",
			Example: `  sendonce optout check +12025550142 --json`,
		}),
		withOptOutFlags(env, importFile, addFileFlags(&file, &cobra.Command{
			Use: "import FILE", Short: "Add the opt-outs in a file from another system", Args: oneArgument("file, or - for standard input"),
			Long: `Add an opt-out for every number in a file: one to a line, or CSV or an Excel workbook with
columns such as phone and mobile. The columns country, brand and date are read too.
A row's brand takes the place of --brand, but not of --all-brands.
A row that cannot be read is named, the rest are added, and the exit code is non-zero.
Importing a file again is safe, but a row with no date undoes a START that came between.`,
			Example: `  sendonce optout import unsubscribed.csv --country US`,
		})),
	)
	return cmd
}

func withOptOutFlags(env environment, act func(cmd *cobra.Command, argument string, scope optouts.Scope) error, cmd *cobra.Command) *cobra.Command {
	var scope optouts.Scope
	addCountryFlag(cmd, &scope.Country)
	cmd.Flags().BoolVar(&scope.All, "all-brands", false, "for every brand, whatever a file's rows say; lift then ends each brand's own too")
	cmd.Flags().Func("brand", "for this `brand` alone; repeat it for several", func(typed string) error {
		brand, err := brandName(typed)
		scope.Named = append(scope.Named, brand)
		return err
	})
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, args []string, on site) error {
		if scope.All && len(scope.Named) > 0 {
			return errors.New("give either --brand or --all-brands")
		}
		published, err := installation.Of(on.ledger).Brands(cmd.Context())
		if err != nil {
			return err
		}
		for _, brand := range append(published, on.configuredBrands()...) {
			scope.Known = append(scope.Known, brand.Name)
		}
		scope.Store, scope.By, scope.Known = customer.Of(on.ledger), operatorName(), slices.Compact(slices.Sorted(slices.Values(scope.Known)))
		return act(cmd, args[0], scope)
	})
	return addJSONFlag(cmd)
}

func addOptOut(cmd *cobra.Command, typed string, scope optouts.Scope) error {
	now, err := scope.Add(cmd.Context(), typed)
	if err != nil {
		return err
	}
	summary := "Added " + counted(now.Changed, "opt-out") + " for " + scopeWords(scope.Named)
	if now.Stopped > 0 {
		summary += ", and closed " + counted(now.Stopped, "pending notice")
	}
	return reportOptOuts(cmd, now, scope.Named, summary+".")
}

func liftOptOut(cmd *cobra.Command, typed string, scope optouts.Scope) error {
	now, err := scope.Lift(cmd.Context(), typed)
	if err != nil {
		return err
	}
	summary := "Lifted " + counted(now.Changed, "opt-out")
	if now.Changed > 0 {
		summary += ", of " + scopeWords(now.Freed)
	}
	return reportOptOuts(cmd, now, scope.Named, summary+".")
}

func checkOptOut(cmd *cobra.Command, typed string, scope optouts.Scope) error {
	now, err := scope.Check(cmd.Context(), typed)
	if err != nil {
		return err
	}
	return reportOptOuts(cmd, now, scope.Named, "")
}

func importOptOuts(cmd *cobra.Command, path string, scope optouts.Scope, file table.Options) error {
	return withInput(cmd, path, func(input io.Reader) error {
		done, err := scope.Import(cmd.Context(), input, file)
		switch {
		case done == nil:
			return err
		case err != nil:
		case done.Refused > 0 && !done.Took() && !done.Headed:
			err = errors.New("no row could be read; if the file has a header, name the column of numbers phone")
		case done.Refused > 0:
			err = errors.New(counted(done.Refused, "row") + " could not be read; mend the file, and import it again")
		case !done.Took() && !done.Headed:
			return errors.New("the file is empty; a list with no opt-outs still has its header")
		case !done.Took():
			cmd.PrintErrln("The file holds no number.")
		}
		return errors.Join(answer(cmd, done, func(p *page) { printImport(p, *done) }), err)
	})
}

func scopeWords(brands []string) string {
	switch len(brands) {
	case 0:
		return "every brand"
	case 1:
		return "the brand " + brands[0]
	}
	return "the brands " + strings.Join(brands, ", ")
}

func reportOptOuts(cmd *cobra.Command, now optouts.Standing, brands []string, summary string) error {
	return answer(cmd, now, func(p *page) {
		if summary != "" {
			p.row(summary)
		}
		var lines []string
		for _, one := range now.OptOuts {
			lines = append(lines, now.Phone+" is opted out "+sinceWhen(one)+".")
		}
		for _, line := range slices.Compact(lines) {
			p.row(line)
		}
		if !now.OptedOut {
			p.row(now.Phone + " is not opted out of " + cmp.Or(strings.Join(brands, " or "), "any brand") + ".")
		}
		if summary != "" && len(now.Others) > 0 {
			p.row(untouched(now.Others))
		}
	})
}

func sinceWhen(one optout.OptOut) string {
	return "of " + one.Scope() + " since " + stamp(&one.Since) + ": " + one.Why()
}

func untouched(brands []string) string {
	return "Nothing changed for " + strings.Join(brands, ", ") + "; --all-brands takes in every brand."
}

func printImport(p *page, r optouts.Imported) {
	for _, row := range r.Refusals {
		p.row("line " + number(row.Line) + ": " + row.Problem)
	}
	p.row("Added " + counted(r.Added, "opt-out") + "; " + number(r.Already) + " stood already. Closed " + counted(r.Stopped, "pending notice") + ".")
	if r.Outdated > 0 {
		p.row("Left out " + counted(r.Outdated, "opt-out") + " that a START or an operator has lifted since.")
	}
	if r.Undated > 0 {
		p.row("Took today for " + counted(r.Undated, "date") + " that could not be read for certain, the first on line " + number(r.FirstUndated) + ". Write a date as 2026-03-01, or give --date-order.")
	}
	if len(r.Unread) > 0 {
		p.row("Every row counted as an opt-out. These columns were not read: " + strings.Join(r.Unread, ", ") + ".")
	}
	if len(r.OtherBrands) > 0 {
		p.row(untouched(r.OtherBrands))
	} else if r.Added+r.Already > 0 {
		p.row("A row that names no brand holds for every brand.")
	}
}
