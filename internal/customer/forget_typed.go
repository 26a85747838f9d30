package customer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/phone"
)

// ForgottenContact says what ForgetTyped did.
type ForgottenContact struct {
	Forgotten
	// Kind is "number" or "address".
	Kind string `json:"-"`
	// Unreadable is why the number is refused today, if it is. Then only what was stored from that very spelling was found.
	Unreadable error `json:"-"`
}

// ForgetTyped forgets a number or an address as someone typed it.
// It also takes a number that is refused today, if the ledger holds notices that were stored from it.
func (s Store) ForgetTyped(ctx context.Context, typed, country, by string) (done ForgottenContact, err error) {
	if strings.Contains(typed, "@") {
		address, err := parse.Flags.Address(typed)
		if country != "" {
			err = errors.New("--country only says how to read a phone number, and this is an address; leave it out")
		}
		if done.Kind = "address"; err == nil {
			done.Forgotten, err = s.ForgetAddress(ctx, address, by)
		}
		return done, err
	}
	to, refusal := parse.Flags.Phone(typed, country)
	region, known := phone.Region(country)
	forms := slices.DeleteFunc([]string{to, phone.AsDialled(typed, region), phone.AsTyped(typed)}, func(form string) bool { return form == "" })
	if !known || len(forms) == 0 {
		return done, refusal
	}
	if own := phone.AsDialled(typed, ""); region != "" && own != "" && own == to && !phone.InRegion(own, region) {
		return done, errors.New("--country would be ignored, because the number has another country's code; leave it out")
	}
	done.Kind, done.Unreadable = "number", refusal
	if done.Forgotten, err = s.Forget(ctx, forms[0], by, forms[1:]...); err == nil && done.Canceled+done.Erased+done.Replies+len(done.Left) == 0 {
		err = refusal
	}
	return done, err
}
