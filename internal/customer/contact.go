package customer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Contact is the number or the address by which a privacy request names a customer.
type Contact struct {
	// Unreadable is why the number is refused today, if it is. Then only what was stored from that very spelling is found.
	Unreadable error

	address string
	// forms are the ways in which the number may have been stored, the best first.
	forms []string
}

// ReadContact reads a number or an address as someone typed it.
// It also takes a number that is refused today, as the ledger may hold notices that were stored from it.
func ReadContact(from parse.Source, typed, country string) (Contact, error) {
	if strings.Contains(typed, "@") {
		if country != "" {
			return Contact{}, errors.New("--country only says how to read a phone number, and this is an address; leave it out")
		}
		address, err := from.Address(typed)
		return Contact{address: address}, err
	}
	to, refusal := from.Phone(typed, country)
	region, known := phone.Region(country)
	forms := slices.DeleteFunc([]string{to, phone.AsDialled(typed, region), phone.AsTyped(typed)}, func(form string) bool { return form == "" })
	if !known || len(forms) == 0 {
		return Contact{}, refusal
	}
	if own := phone.AsDialled(typed, ""); region != "" && own != "" && own == to && !phone.InRegion(own, region) {
		return Contact{}, errors.New("--country would be ignored, because the number has another country's code; leave it out")
	}
	return Contact{Unreadable: refusal, forms: forms}, nil
}

// Kind is "number" or "address".
func (c Contact) Kind() string {
	if c.address != "" {
		return "address"
	}
	return "number"
}

// receives reports whether a notice, as it was typed, is for this customer.
func (c Contact) receives(typed notice.Notice) bool {
	if c.address != "" {
		address, err := notice.ParseEmail(typed.Email)
		return err == nil && strings.EqualFold(address, c.address)
	}
	region, _ := phone.Region(typed.Country)
	to, _ := notice.ParsePhone(typed.To, typed.Country) // A number that is refused is compared as it was typed.
	return slices.ContainsFunc([]string{to, phone.AsDialled(typed.To, region), phone.AsTyped(typed.To)}, func(form string) bool {
		return form != "" && slices.ContainsFunc(c.forms, func(own string) bool { return phone.Key(own) == phone.Key(form) })
	})
}

// quotedIn reports whether a payload that cannot be decoded holds the contact. Only the whole number or address,
// between quotes, counts, so that nobody is shown another customer's row.
func (c Contact) quotedIn(payload string) bool {
	forms := append(phone.Spellings(c.forms...), c.address)
	return slices.ContainsFunc(forms, func(form string) bool {
		return form != "" && strings.Contains(strings.ToLower(payload), `"`+strings.ToLower(form)+`"`)
	})
}

// ForgetContact is Forget or ForgetAddress. It refuses an unreadable number under which nothing is stored.
func (s Store) ForgetContact(ctx context.Context, who Contact, by string) (Forgotten, error) {
	if who.address != "" {
		return s.ForgetAddress(ctx, who.address, by)
	}
	done, err := s.Forget(ctx, who.forms[0], by, who.forms[1:]...)
	if err == nil && done.Canceled+done.Erased+done.Replies+len(done.Left) == 0 {
		err = who.Unreadable
	}
	return done, err
}
