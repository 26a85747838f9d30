// Package optouts adds, lifts, checks and imports opt-outs for the commands. Package customer stores them.
package optouts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/parse"
)

// Scope says who asks, and for which brands.
// With neither Named nor All it is for every brand, but a lift then leaves the opt-outs that name a brand other than "default".
type Scope struct {
	Store customer.Store
	By    string
	// Country reads a national number.
	Country string
	Named   []string
	All     bool
	// Known holds the brands that exist, in order.
	Known []string
}

// brands is empty for every brand. It refuses a name that is not known, because an opt-out of a misspelt brand would stop nothing.
func (s Scope) brands() ([]string, error) {
	if s.All {
		return nil, nil
	}
	for _, brand := range s.Named {
		if !slices.Contains(s.Known, brand) {
			return nil, fmt.Errorf("there is no brand %q; choose from %s", brand, strings.Join(s.Known, ", "))
		}
	}
	return s.Named, nil
}

// Standing is where a number stands afterwards.
type Standing struct {
	Phone string `json:"phone"`
	// OptedOut and OptOuts are about the brands of the scope.
	OptedOut bool            `json:"opted_out"`
	OptOuts  []optout.OptOut `json:"opt_outs"`
	// Changed counts the opt-outs that were added or lifted, and Stopped the notices that were closed.
	Changed int `json:"changed"`
	Stopped int `json:"stopped"`
	// Freed holds the brands that a lift freed, and Others those outside the scope.
	Freed  []string `json:"-"`
	Others []string `json:"-"`
}

// Add stops texts to a number as it was typed, and closes its pending notices.
func (s Scope) Add(ctx context.Context, typed string) (Standing, error) {
	return s.after(ctx, typed, func(st *Standing) error {
		if err := canExist(st.Phone); err != nil {
			return err
		}
		added, err := s.Store.AddOptOut(ctx, st.Phone, s.By, s.Named...)
		st.Changed, st.Stopped = added.Added, added.Stopped
		return err
	})
}

func (s Scope) Lift(ctx context.Context, typed string) (Standing, error) {
	lifts := [][]string{s.Named}
	if s.All {
		lifts = append(lifts, s.Known)
	}
	return s.after(ctx, typed, func(st *Standing) error {
		for _, brands := range lifts {
			freed, err := s.Store.LiftOptOut(ctx, customer.Lift{Number: st.Phone, By: s.By, Brands: brands})
			if err != nil {
				return err
			}
			st.Freed, st.Changed = append(st.Freed, freed...), st.Changed+len(freed)
		}
		return nil
	})
}

func (s Scope) Check(ctx context.Context, typed string) (Standing, error) {
	return s.after(ctx, typed, func(*Standing) error { return nil })
}

func (s Scope) after(ctx context.Context, typed string, change func(*Standing) error) (st Standing, err error) {
	asked, brandErr := s.brands()
	if st.Phone, err = parse.Flags.Phone(typed, s.Country); err != nil || brandErr != nil {
		return st, errors.Join(err, brandErr)
	}
	if err := change(&st); err != nil {
		return st, err
	}
	history, err := s.Store.History(ctx, st.Phone)
	if len(asked) == 0 {
		asked = history.Brands(s.Known)
	}
	st.OptOuts = history.OptOuts(st.Phone, asked)
	st.OptedOut = len(st.OptOuts) > 0
	st.Others = slices.DeleteFunc(slices.Clone(s.Known), func(brand string) bool { return slices.Contains(asked, brand) })
	return st, err
}
