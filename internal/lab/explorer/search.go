// Package explorer visits every order in which things can happen to one customer's notices, up to a number of troubles.
// The rules are those of package lifecycle, and the sentences those of package explain. The rest is a small stand-in:
//
//	world.go     what exists, and what makes two states the same
//	store.go     the ledger, in memory
//	machine.go   what the workers, the reconciler and the gateway can do next
//	people.go    what the customer and an operator can do next
//	customer.go  the limit and the order of one phone's texts, and their parcel
//	shop.go      withdrawals, Shopify's corrections and the daily limit
//	judge.go     what must hold of the phone, and of what is said about it
//	guard.go     the guards, each of which a scene can leave out
package explorer

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
)

// step is one thing that can happen next. All but the troubles happen by themselves, sooner or later.
type step struct {
	name    string
	trouble troubles
	do      func(*world)
}

func (w *world) steps() []step {
	all := slices.Concat(w.workerSteps(), w.gatewaySteps(), w.reconcilerSteps(), w.databaseSteps(), w.customerSteps(), w.operatorSteps(), w.shopSteps())
	return slices.DeleteFunc(all, func(s step) bool { return s.trouble != 0 && (s.trouble&w.allowed == 0 || w.spent == w.most) })
}

// findings has the shortest path to each kind of failure.
type findings struct {
	states, steps, depth int
	failures             map[string][]string
}

func (f findings) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d states, %d steps, %d deep", f.states, f.steps, f.depth)
	for failure, path := range f.failures {
		fmt.Fprintf(&b, "\n%s, after:\n  %s", failure, strings.Join(path, "\n  "))
	}
	return b.String()
}

type state struct {
	// spent is the fewest troubles with which it has been reached, and first is its first visit.
	spent, first int32
	// before are the states that lead here by themselves.
	before []int32
}

// visit is a state as one path reached it: by that step of an earlier visit.
type visit struct{ state, from, step int32 }

type search struct {
	findings
	start  *world
	known  map[uint64]int32
	states []state
	visits []visit
	// resting are the states that owe the customer nothing more.
	resting []int32
	seed    maphash.Seed
	key     identity
}

// explore searches breadth first. With a guard left out, it stops at the depth of the first failure.
func explore(in scene) findings {
	s := &search{findings: findings{failures: map[string][]string{}}, start: newWorld(in), known: map[uint64]int32{}, seed: maphash.MakeSeed()}
	s.reach(s.start, -1, -1, false)
	for level := []*world{s.start}; len(level) > 0 && (in.without == "" || len(s.failures) == 0); s.depth++ {
		var next []*world
		for _, w := range level {
			for i, step := range w.steps() {
				if after := w.after(step); s.reach(after, w.visit, int32(i), step.trouble == 0) {
					next = append(next, after)
				}
			}
		}
		level = next
	}
	if len(s.failures) == 0 {
		s.findLost()
	}
	s.findings.states = len(s.states)
	return s.findings
}

// reach notes a step's result, and reports whether to go on from there: if it is new, or has more troubles left than before.
func (s *search) reach(w *world, from, step int32, byItself bool) bool {
	s.steps++
	s.key = w.identify(s.key[:0])
	hash := maphash.Bytes(s.seed, s.key)
	id, known := s.known[hash]
	if !known {
		id = int32(len(s.states))
		s.known[hash], s.states = id, append(s.states, state{first: int32(len(s.visits))})
		if w.judge(); w.atRest() {
			s.resting = append(s.resting, id)
		}
	}
	at := &s.states[id]
	if byItself {
		at.before = append(at.before, s.visits[from].state)
	}
	if known && at.spent <= w.spent && w.failure == "" {
		return false
	}
	at.spent, w.visit, s.visits = w.spent, int32(len(s.visits)), append(s.visits, visit{id, from, step})
	if w.failure != "" && s.failures[w.failure] == nil {
		s.failures[w.failure] = s.path(w.visit)
	}
	return w.failure == ""
}

// findLost looks for a state from which no rest can be reached, even if nothing more goes wrong.
func (s *search) findLost() {
	rests := make([]bool, len(s.states))
	for todo := s.resting; len(todo) > 0; todo = todo[1:] {
		if id := todo[0]; !rests[id] {
			rests[id], todo = true, append(todo, s.states[id].before...)
		}
	}
	if lost := slices.Index(rests, false); lost >= 0 {
		s.failures[neverLost] = s.path(s.states[lost].first)
	}
}

// path plays a visit's steps again for their names, and ends with how things then stand.
func (s *search) path(to int32) (names []string) {
	var taken []int32
	for at := s.visits[to]; at.from >= 0; at = s.visits[at.from] {
		taken = append(taken, at.step)
	}
	w := s.start
	for _, i := range slices.Backward(taken) {
		step := w.steps()[i]
		names, w = append(names, step.name), w.after(step)
	}
	for _, id := range w.originals() {
		chain := w.chain(id)
		said := w.tell(chain)
		names = append(names, fmt.Sprintf("(%s is %s: %q, %q)", id, chain.Facts(), said.ForCustomer, said.Next))
	}
	return names
}
