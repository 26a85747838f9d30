package optout

import (
	"cmp"
	"slices"

	"github.com/sendonce/sendonce/gateway"
)

// Sender is a number, name or pool on one account. Unlike a route's name, it means the same under any settings.
type Sender struct {
	Gateway string `json:"gateway"`
	Account string `json:"account"`
	From    string `json:"from"`
	Service string `json:"service"`
}

// SenderOf names an account by its workspace, if it has one, which outlasts its credentials.
func SenderOf(contract gateway.Contract) Sender {
	return Sender{contract.Name, cmp.Or(contract.Workspace, contract.Account), contract.Sender.From, contract.Sender.Service}
}

// Address is the sender as its gateway knows it.
func (s Sender) Address() gateway.Sender { return gateway.Sender{From: s.From, Service: s.Service} }

// SameAccount reports whether the two are on one account.
func (s Sender) SameAccount(other Sender) bool {
	return s.Gateway == other.Gateway && s.Account == other.Account
}

// looksLike reports whether a customer would take the two for one sender. A number stays that number when it moves to another account.
func (s Sender) looksLike(other Sender) bool {
	a, b := gateway.Sender{From: s.From}, gateway.Sender{From: other.From}
	return s == other || s.Service != "" && s.Service == other.Service || a.From != "" && b.From != "" && (!a.Excludes(b) || !b.Excludes(a))
}

func (s Sender) among(senders []Sender) bool { return slices.ContainsFunc(senders, s.looksLike) }

// Use is a sender that a brand uses, or once used, through a route.
type Use struct {
	Sender
	Brand string `json:"brand"`
	Route string `json:"route"`
	// Retired is set once the brand has stopped using it. Orphaned is set once the settings have lost the brand.
	Retired  bool `json:"retired"`
	Orphaned bool `json:"orphaned"`
	// Inherits has the brands that were missing from the settings when this brand first appeared, and so may be its old names.
	// Each maps to the Seq at which it was last lost. Its stops up to that Seq hold for this brand, even if the old name comes back.
	Inherits map[string]int64 `json:"inherits,omitempty"`
}

// Current reports whether the settings have this use now.
func (u Use) Current() bool { return !u.Retired && !u.Orphaned }

// Uses is the ledger's memory of its senders.
type Uses []Use

// Has reports whether the use is among them, and current.
func (uses Uses) Has(use Use) bool {
	return slices.ContainsFunc(uses, func(u Use) bool {
		return u.Current() && u.Sender == use.Sender && u.Brand == use.Brand && u.Route == use.Route
	})
}

// Succession compares new settings with the remembered uses. It returns the brands that were never seen before,
// and the remembered brands that the settings lack or that were already lost.
func (uses Uses) Succession(settings Uses) (fresh, lost []string) {
	known, given := uses.brands(func(Use) bool { return true }), settings.Brands()
	fresh = settings.brands(func(u Use) bool { return !slices.Contains(known, u.Brand) })
	return fresh, uses.brands(func(u Use) bool { return u.Brand != "" && (u.Orphaned || !slices.Contains(given, u.Brand)) })
}

func (uses Uses) hasHeirOf(brand string) bool {
	return slices.ContainsFunc(uses, func(u Use) bool { _, inherits := u.Inherits[brand]; return inherits })
}

// WithHeirs adds the brands that may be later names of those.
func (uses Uses) WithHeirs(brands []string) []string {
	heirs := uses.brands(func(u Use) bool {
		return !slices.Contains(brands, u.Brand) && slices.ContainsFunc(brands, func(old string) bool { _, inherits := u.Inherits[old]; return inherits })
	})
	if len(heirs) == 0 {
		return brands
	}
	return uses.WithHeirs(slices.Sorted(slices.Values(slices.Concat(brands, heirs))))
}

// Brands returns the brands that the settings have, sorted.
func (uses Uses) Brands() []string { return uses.brands(func(u Use) bool { return !u.Orphaned }) }

// Gone returns the brands that the settings have lost.
func (uses Uses) Gone() []string { return uses.brands(func(u Use) bool { return u.Orphaned }) }

func (uses Uses) brands(wanted func(Use) bool) []string {
	brands := []string{}
	for _, use := range uses {
		if wanted(use) {
			brands = append(brands, use.Brand)
		}
	}
	slices.Sort(brands)
	return slices.Compact(brands)
}

// Senders returns the senders of the wanted uses, each once.
func (uses Uses) Senders(wanted func(Use) bool) (senders []Sender) {
	for _, use := range uses {
		if wanted(use) && !slices.Contains(senders, use.Sender) {
			senders = append(senders, use.Sender)
		}
	}
	return senders
}

// Audience is whom a reply was written to.
type Audience struct {
	// Uses is empty for a sender that the ledger has never known.
	Uses Uses
	// Unsure is set if Uses are only pools that may hold the number written to, because the reply names no pool.
	Unsure bool

	to  Sender
	all Uses
}

// Audience returns whom a reply to that account was written to.
func (uses Uses) Audience(account gateway.Contract, reply gateway.Reply) Audience {
	account.Sender = reply.To
	audience := Audience{to: SenderOf(account), all: uses}
	var pools Uses
	for _, use := range uses {
		switch mayReceive := use.SameAccount(audience.to) && use.Address().Receives(reply); {
		case use.looksLike(audience.to) || mayReceive && use.Service == "":
			audience.Uses = append(audience.Uses, use)
		case mayReceive:
			pools = append(pools, use)
		}
	}
	if len(audience.Uses) == 0 {
		audience.Uses, audience.Unsure = pools, len(pools) > 0
	}
	return audience
}

// Brand is the one under which a reply is filed if it follows no notice.
func (a Audience) Brand() string {
	if brands := a.Uses.brands(Use.Current); len(brands) > 0 && !slices.Contains(brands, DefaultBrand) {
		return brands[0]
	} else if past := a.Uses.Brands(); len(brands) == 0 && len(past) > 0 {
		return past[0]
	}
	return DefaultBrand
}

// Word returns the word that a reply's keyword makes, but for its times.
func (a Audience) Word(reading Reading) Word {
	word := Word{Source: ByReply, Stops: reading.Keyword == gateway.KeywordStop, Obeyed: reading.Obeyed, Yes: reading.Yes}
	word.Senders, word.Brands = a.Uses.Senders(func(Use) bool { return true }), a.Uses.brands(Use.Current)
	switch {
	case word.Stops:
		// A STOP that names a lost brand holds for every brand, so a brand that was only renamed is left out. A lost brand counts as
		// renamed if its last sender is still in use, unless the brand that inherits from it has never used that sender.
		inUse := len(word.Brands) > 0
		word.Brands = a.Uses.brands(func(u Use) bool {
			return !u.Orphaned || u.Retired || !inUse || a.all.hasHeirOf(u.Brand) && !a.Uses.hasHeirOf(u.Brand)
		})
	case a.Unsure && len(word.Senders) > 1:
		word.Senders, word.Brands = nil, nil
	}
	if !slices.Contains(word.Senders, a.to) && a.to.From+a.to.Service != "" {
		word.Senders = append(word.Senders, a.to)
	}
	return word
}

// Lift returns an operator's lift for those brands, but for its times and author. With none it is General.
func (uses Uses) Lift(brands []string) Word {
	if len(brands) == 0 {
		return Word{Source: ByOperator, General: true, Brands: uses.Gone()}
	}
	return Word{Source: ByOperator, Brands: brands}
}
