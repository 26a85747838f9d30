package optout

import (
	"cmp"
	"slices"
	"time"
)

// History is all that was said about one phone, in the order of Seq, with the senders by which it is judged.
// To judge one brand, Uses needs only that brand's and the orphaned ones.
type History struct {
	Words []Word `json:"words"`
	Uses  Uses   `json:"uses"`
}

func (h History) lifted(stop Word, brand string) bool {
	return slices.ContainsFunc(h.Words, func(lift Word) bool { return lift.lifts(stop, brand) })
}

// forAll reports whether the stop holds for every brand: it named no brand, or it still stands against a brand that the settings have lost.
func (h History) forAll(stop Word) bool {
	return len(stop.Brands) == 0 || slices.ContainsFunc(h.Uses, func(u Use) bool {
		return u.Orphaned && slices.Contains(stop.Brands, u.Brand) && !h.lifted(stop, u.Brand)
	})
}

// sparesNone reports whether the stop holds for every brand, and no lift has exempted one.
func (h History) sparesNone(stop Word) bool {
	return h.forAll(stop) && !h.lifted(stop, DefaultBrand) && !slices.ContainsFunc(h.Words, func(lift Word) bool {
		return slices.ContainsFunc(lift.Brands, func(brand string) bool { return lift.lifts(stop, brand) })
	})
}

// HoldsForAll reports whether a stop for every brand stands, even if a lift has exempted some.
func (h History) HoldsForAll() bool { return len(h.Stops(anyBrand)) > 0 }

func (h History) concerns(stop Word, brand string) bool {
	return stop.Stops && (slices.Contains(stop.Brands, brand) || h.forAll(stop) ||
		slices.ContainsFunc(h.Uses, func(u Use) bool { return u.Brand == brand && (u.among(stop.Senders) || h.inherited(stop, u)) }))
}

func (h History) inherited(stop Word, heir Use) bool {
	return slices.ContainsFunc(stop.Brands, func(old string) bool { return stop.Seq <= heir.Inherits[old] && !h.lifted(stop, old) })
}

// Stops returns the stops that stand against the brand.
func (h History) Stops(brand string) (stops []Word) {
	for _, word := range h.Words {
		if h.concerns(word, brand) && !h.lifted(word, brand) {
			stops = append(stops, word)
		}
	}
	return stops
}

// Standing is where one brand stands with one phone. The zero value allows texts.
type Standing struct {
	// OptOut is the one to show, or nil if none stands.
	OptOut *OptOut
	// Lift ended the last opt-out. It is nil while one stands, and if there never was one.
	Lift *Lift
	// Total is set if no sender may post. Under an opt-out that is not total, only the senders whose gateway refused
	// the number may post, because that gateway alone may know of a START.
	Total bool
	// Refusers are those senders, and AskedRoutes the brand's routes that have one of them now.
	Refusers    []Sender
	AskedRoutes []string
}

// Stands reports whether the brand has an opt-out of any kind.
func (s Standing) Stands() bool { return s.OptOut != nil }

// Allows reports whether that sender may post.
func (s Standing) Allows(sender Sender) bool {
	return !s.Stands() || !s.Total && slices.Contains(s.Refusers, sender)
}

// AllowsRoute is Allows for those who know only the route's name.
func (s Standing) AllowsRoute(route string) bool {
	return !s.Stands() || !s.Total && slices.Contains(s.AskedRoutes, route)
}

// Standing judges the brand. The phone is only copied into the answer.
func (h History) Standing(phone, brand string) (s Standing) {
	stops := h.Stops(brand)
	if len(stops) == 0 {
		return Standing{Lift: h.lastLift(brand)}
	}
	for _, stop := range stops {
		if stop.Source == ByGateway {
			s.Refusers = append(s.Refusers, stop.Senders...)
		} else {
			s.Total = true
		}
	}
	if s.Total {
		stops = slices.DeleteFunc(stops, func(stop Word) bool { return stop.Source == ByGateway })
	}
	for _, use := range h.Uses {
		if !s.Total && use.Brand == brand && use.Current() && slices.Contains(s.Refusers, use.Sender) {
			s.AskedRoutes = append(s.AskedRoutes, use.Route)
		}
	}
	first := slices.MinFunc(stops, func(a, b Word) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Seq, b.Seq)) })
	s.OptOut = &OptOut{
		Phone: phone, Brand: brand, Since: first.Since.UTC(), Source: first.Source, By: first.Author, Route: first.Route,
		AllBrands: slices.ContainsFunc(stops, h.sparesNone), Asked: len(s.AskedRoutes) > 0,
	}
	return s
}

func (h History) lastLift(brand string) *Lift {
	for _, stop := range slices.Backward(h.Words) {
		if i := slices.IndexFunc(h.Words, func(lift Word) bool { return lift.lifts(stop, brand) }); i >= 0 && h.concerns(stop, brand) {
			return &Lift{At: h.Words[i].Since.UTC(), By: h.Words[i].Author}
		}
	}
	return nil
}

// Brands returns, sorted, the known brands and any other that has a sender or is named by a stop. It leaves out those that the settings have lost.
func (h History) Brands(known []string) []string {
	brands, gone := slices.Concat(known, h.Uses.Brands()), h.Uses.Gone()
	for _, word := range h.Words {
		if word.Stops {
			brands = append(brands, word.Brands...)
		}
	}
	slices.Sort(brands)
	return slices.DeleteFunc(slices.Compact(brands), func(brand string) bool { return slices.Contains(gone, brand) && !slices.Contains(known, brand) })
}

// OptOuts returns what stands against each of those brands.
func (h History) OptOuts(phone string, brands []string) []OptOut {
	found := []OptOut{}
	for _, brand := range brands {
		if optOut := h.Standing(phone, brand).OptOut; optOut != nil {
			found = append(found, *optOut)
		}
	}
	return found
}

// LastStop returns the newest stop's Seq, or zero. With it a lift can be refused if a stop has come since its operator looked.
func (h History) LastStop() int64 {
	for _, word := range slices.Backward(h.Words) {
		if word.Stops {
			return word.Seq
		}
	}
	return 0
}

// Outlives reports whether an earlier stop still stands against a brand that the START was for. If no brand uses the START's
// sender now, the START was for the brands that once used it or, failing those, for every brand.
func (h History) Outlives(start Word) bool {
	brands := start.Brands
	if len(brands) == 0 {
		brands = h.Uses.brands(func(u Use) bool { return !u.Orphaned && u.among(start.Senders) })
	}
	if len(brands) == 0 {
		brands = h.Uses.Brands()
	}
	return slices.ContainsFunc(brands, func(brand string) bool { return slices.ContainsFunc(h.Stops(brand), start.follows) })
}

// With returns the history with one more word, to which it gives the next Seq.
func (h History) With(word *Word) History {
	if word.Seq = 1; len(h.Words) > 0 {
		word.Seq += h.Words[len(h.Words)-1].Seq
	}
	return History{append(slices.Clip(h.Words), *word), h.Uses}
}

// anyBrand stands for a brand that is yet to be set up. No real one has this name.
const anyBrand = "*"

// Changed reports whether the lift, which is in the history, ends a stop for any brand.
func (h History) Changed(lift Word, known []string) bool {
	without := History{slices.DeleteFunc(slices.Clone(h.Words), func(w Word) bool { return w.Seq == lift.Seq }), h.Uses}
	return slices.ContainsFunc(append(h.Brands(known), anyBrand), func(brand string) bool { return len(h.Stops(brand)) < len(without.Stops(brand)) })
}

// Weight is what an operator's stop would add to a history.
type Weight int

// The weights.
const (
	// New stops a brand that could text before.
	New Weight = iota
	// Backing repeats what a STOP, or an opt-out for other brands, already forbids. It is worth storing, as it may outlast that one.
	Backing
	// Repeat has been entered before.
	Repeat
	// Outdated has been lifted since its date.
	Outdated
)

// Weigh judges a stop that is about to be added, and gives it its Seq.
func (h History) Weigh(stop *Word, known []string) Weight {
	after, brands, weight := h.With(stop), stop.Brands, Outdated
	if len(brands) == 0 {
		brands = h.Brands(known)
	}
	for _, brand := range brands {
		if !after.lifted(*stop, brand) {
			weight = min(weight, h.weigh(*stop, brand))
		}
	}
	// A stop for every brand also covers future ones, but that does not revive one which a START has outdated for all present brands.
	if len(stop.Brands) == 0 && !after.lifted(*stop, anyBrand) && weight != Outdated {
		weight = min(weight, max(h.weigh(*stop, anyBrand), Backing))
	}
	return weight
}

func (h History) weigh(added Word, brand string) Weight {
	weight := New
	for _, stop := range h.Stops(brand) {
		switch sameScope := slices.Equal(stop.Brands, added.Brands); {
		case stop.Source == ByGateway:
		case stop.Source != ByReply && sameScope:
			return Repeat
		default:
			weight = Backing
		}
	}
	return weight
}

// OptOut says since when and why a brand may not text a number.
type OptOut struct {
	Phone     string    `json:"phone"`
	Brand     string    `json:"brand"`
	AllBrands bool      `json:"all_brands,omitempty" doc:"True if it holds for every brand, and not only for this one."`
	Since     time.Time `json:"since"`
	Source    Source    `json:"source" enum:"reply,operator,import,gateway"`
	By        string    `json:"by,omitempty" doc:"Who added or imported it."`
	Route     string    `json:"route,omitempty" doc:"With the source gateway, the route that refused a text. Only the sender that it had then is still asked."`
	// Asked is set if the brand still has that sender.
	Asked bool `json:"-"`
}

// Scope names whose texts it stops.
func (o OptOut) Scope() string {
	if o.AllBrands {
		return "every brand"
	}
	return "the brand " + o.Brand
}

// Why says in a few words how the opt-out came about.
func (o OptOut) Why() string {
	switch o.Source {
	case ByReply:
		return "the customer replied STOP"
	case ByGateway:
		return "the gateway of the route " + o.Route + " refused a text, because the customer had replied STOP"
	case ByImport:
		return "it was imported by " + o.By
	default:
		return "it was added by " + o.By
	}
}

// Lift is the end of an opt-out.
type Lift struct {
	At time.Time
	// By is the operator. It is empty for the customer's own START.
	By string
}
