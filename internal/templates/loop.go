package templates

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/values"
)

// interruption is a break or a continue. It ends a loop's turn early, and never leaves the loop.
type interruption string

func (i interruption) Error() string { return string(i) }

type loop struct {
	expressions.Loop
	items *expression
	// clauses are the body, and perhaps an else.
	clauses []clause
}

func (t *template) loop(clauses []clause) (step, error) {
	items, statement, err := t.statement(clauses[0].token, expressions.LoopStatementSelector)
	if err != nil {
		return nil, err
	}
	if items.evaluator = statement.Expr; len(clauses) > 2 {
		return nil, faultAt(items.token, "a for loop takes only one else")
	}
	return loop{statement.Loop, items, clauses}.run, nil
}

func (l loop) run(r *run) error {
	items, err := l.choose(r)
	if err != nil {
		return err
	}
	if len(items) == 0 && len(l.clauses) > 1 {
		return r.do(l.clauses[1].body)
	}
	defer r.shadow(l.Variable)()
	defer r.shadow("forloop")()
	parent := r.variables["forloop"]
	list := sync.OnceValue(func() string { return r.causes(l.items)[0] })
	for i, item := range items {
		if err := r.spend(turnCost); err != nil {
			return err
		}
		r.set(l.Variable, item, nil)
		if isBlank(item) {
			r.origins[l.Variable] = []string{"an item of " + list()}
		}
		r.variables["forloop"] = map[string]any{
			"index": i + 1, "index0": i, "rindex": len(items) - i, "rindex0": len(items) - i - 1,
			"first": i == 0, "last": i == len(items)-1, "length": len(items), "parentloop": parent,
		}
		switch err := r.do(l.clauses[0].body); {
		case errors.Is(err, interruption("break")):
			return nil
		case err != nil && !errors.Is(err, interruption("continue")):
			return err
		}
	}
	return nil
}

// choose returns the items that the loop goes through. A missing list is a lack, unless the loop has an else for it.
func (l loop) choose(r *run) ([]any, error) {
	value, err := r.evaluate(l.items)
	if err != nil {
		return nil, err
	}
	var items []any
	switch value := value.(type) {
	case nil:
		if len(l.clauses) == 1 {
			r.miss(l.items)
		}
	case []any:
		items = slices.Clone(value)
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			items = append(items, []any{name, values.ValueOf(value[name]).Interface()})
		}
	case bool:
	default:
		items = []any{value}
	}
	offset, err := l.count(r, l.Offset, 0)
	if err != nil {
		return nil, err
	}
	items = items[min(offset, len(items)):]
	limit, err := l.count(r, l.Limit, len(items))
	if items = items[:min(limit, len(items))]; l.Reversed {
		slices.Reverse(items)
	}
	return items, err
}

func (l loop) count(r *run, evaluator expressions.Expression, otherwise int) (int, error) {
	if evaluator == nil {
		return otherwise, nil
	}
	value, err := r.evaluate(&expression{token: l.items.token, evaluator: evaluator})
	n, whole := value.(int)
	if err == nil && !whole {
		err = faultAt(l.items.token, "limit and offset must be whole numbers")
	}
	return max(n, 0), err
}

func (t *template) cycle(tag token) (step, error) {
	_, statement, err := t.statement(tag, expressions.CycleStatementSelector)
	if err != nil {
		return nil, err
	}
	group := cmp.Or(statement.Group, tag.args)
	return func(r *run) error {
		turn := r.cycles[group]
		r.cycles[group]++
		return r.write(statement.Values[turn%len(statement.Values)])
	}, nil
}
