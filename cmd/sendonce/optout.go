package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/parse"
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
		withOptOutFlags(env, importOptOuts, &cobra.Command{
			Use: "import FILE", Short: "Add the opt-outs in a file from another system", Args: oneArgument("file, or - for standard input"),
			Long: `Add an opt-out for every row of a file: one number to a line, or CSV with a column such
as phone. The columns country, brand and date are read too, where they are filled in.
A row's brand takes the place of --brand, but not of --all-brands.
A row that cannot be read is named, the rest are added, and the exit code is non-zero.
Importing a file again is safe, but a row with no date undoes a START that came between.`,
			Example: `  sendonce optout import unsubscribed.csv --country US`,
		}),
	)
	return cmd
}

// optOutScope is what the flags of an optout command say.
type optOutScope struct {
	store   customer.Store
	country string
	named   []string
	all     bool
	// known holds the brands of the running service and of these settings.
	known []string
}

func withOptOutFlags(env environment, act func(cmd *cobra.Command, argument string, scope optOutScope) error, cmd *cobra.Command) *cobra.Command {
	var scope optOutScope
	cmd.Flags().StringVar(&scope.country, "country", "", "the ISO 3166 `code` with which a national number is read")
	cmd.Flags().BoolVar(&scope.all, "all-brands", false, "for every brand, whatever a file's rows say; lift then ends each brand's own too")
	cmd.Flags().Func("brand", "for this `brand` alone; repeat it for several", func(typed string) error {
		brand, valid := names.Read(typed)
		if scope.named = append(scope.named, brand); !valid {
			return errors.New("is not a brand's name")
		}
		return nil
	})
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, args []string, on installation) (err error) {
		if scope.all && len(scope.named) > 0 {
			return errors.New("give either --brand or --all-brands")
		}
		if scope.known, err = on.knownBrands(cmd.Context()); err != nil {
			return err
		}
		scope.store = customer.Of(on.ledger)
		return act(cmd, args[0], scope)
	})
	return addJSONFlag(cmd)
}

func (on installation) knownBrands(ctx context.Context) (known []string, err error) {
	published, err := on.ledger.Brands(ctx)
	for _, brand := range published {
		known = append(known, brand.Name)
	}
	for _, brand := range on.settings.Brands {
		known = append(known, brand.Name)
	}
	slices.Sort(known)
	return slices.Compact(known), err
}

// brands is empty for every brand. It refuses a name that is not known, because an opt-out of a misspelt brand would stop nothing.
func (s optOutScope) brands() ([]string, error) {
	if s.all {
		return nil, nil
	}
	for _, brand := range s.named {
		if !slices.Contains(s.known, brand) {
			return nil, fmt.Errorf("there is no brand %q; choose from %s", brand, strings.Join(s.known, ", "))
		}
	}
	return s.named, nil
}

// optOutReport is where a number stands after a command.
type optOutReport struct {
	Phone string `json:"phone"`
	// OptedOut and OptOuts are about the brands that the command was for.
	OptedOut bool            `json:"opted_out"`
	OptOuts  []optout.OptOut `json:"opt_outs"`
	// Changed counts the opt-outs that were added or lifted, and Stopped the notices that were closed.
	Changed int `json:"changed"`
	Stopped int `json:"stopped"`
}

func addOptOut(cmd *cobra.Command, typed string, scope optOutScope) error {
	phone, brands, err := scope.read(typed)
	if err != nil {
		return err
	}
	if err := canExist(phone); err != nil {
		return err
	}
	added, err := scope.store.AddOptOut(cmd.Context(), phone, operatorName(), brands...)
	if err != nil {
		return err
	}
	summary := "Added " + counted(added.Added, "opt-out") + " for " + scopeWords(brands)
	if added.Stopped > 0 {
		summary += ", and closed " + counted(added.Stopped, "pending notice")
	}
	return optOutReport{Phone: phone, Changed: added.Added, Stopped: added.Stopped}.report(cmd, scope, brands, summary+".")
}

func liftOptOut(cmd *cobra.Command, typed string, scope optOutScope) error {
	phone, brands, err := scope.read(typed)
	if err != nil {
		return err
	}
	lifts := [][]string{brands}
	if scope.all {
		lifts = append(lifts, scope.known)
	}
	var freed []string
	for _, brands := range lifts {
		more, err := scope.store.LiftOptOut(cmd.Context(), customer.Lift{Number: phone, By: operatorName(), Brands: brands})
		if err != nil {
			return err
		}
		freed = append(freed, more...)
	}
	summary := "Lifted " + counted(len(freed), "opt-out")
	if len(freed) > 0 {
		summary += ", of " + scopeWords(freed)
	}
	return optOutReport{Phone: phone, Changed: len(freed)}.report(cmd, scope, brands, summary+".")
}

func checkOptOut(cmd *cobra.Command, typed string, scope optOutScope) error {
	phone, brands, err := scope.read(typed)
	if err != nil {
		return err
	}
	return optOutReport{Phone: phone}.report(cmd, scope, brands, "")
}

func (s optOutScope) read(typed string) (phone string, brands []string, err error) {
	phone, phoneErr := parse.Flags.Phone(typed, s.country)
	brands, err = s.brands()
	return phone, brands, errors.Join(phoneErr, err)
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

// report reads the number's opt-outs of those brands, or of all, and prints them.
func (r optOutReport) report(cmd *cobra.Command, scope optOutScope, brands []string, summary string) error {
	history, err := scope.store.History(cmd.Context(), r.Phone)
	if err != nil {
		return err
	}
	asked := brands
	if len(asked) == 0 {
		asked = history.Brands(scope.known)
	}
	r.OptOuts = history.OptOuts(r.Phone, asked)
	r.OptedOut = len(r.OptOuts) > 0
	return report(cmd, r, func(p *page) {
		if summary != "" {
			p.row(summary)
		}
		for _, one := range r.OptOuts {
			p.row(r.Phone + " is opted out of the brand " + one.Brand + " since " + stamp(&one.Since) + ": " + one.Why() + ".")
		}
		switch {
		case r.OptedOut:
		case len(brands) == 0:
			p.row(r.Phone + " is not opted out of any brand.")
		default:
			p.row(r.Phone + " is not opted out of " + strings.Join(brands, " or ") + ".")
		}
		if others := slices.DeleteFunc(slices.Clone(scope.known), func(b string) bool { return slices.Contains(asked, b) }); summary != "" && len(others) > 0 {
			p.row(untouched(others))
		}
	})
}

func untouched(brands []string) string {
	return "Nothing changed for " + strings.Join(brands, ", ") + "; --all-brands takes in every brand."
}
