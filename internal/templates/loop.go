package templates

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/parser"
	"github.com/osteele/liquid/values"
)

// These end a loop's turn early, and never leave the loop.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

type loop struct {
	expressions.Loop
	items           *expression
	body, otherwise block
	hasElse         bool
}

func (t *template) loop(node *parser.ASTBlock, inLoop bool) (step, error) {
	items, statement, err := t.statement(node.Token, expressions.LoopStatementSelector)
	if err != nil {
		return nil, err
	}
	items.evaluator = statement.Expr
	l := loop{Loop: statement.Loop, items: items, hasElse: len(node.Clauses) > 0}
	if len(node.Clauses) > 1 {
		return nil, faultAt(node.Token, "a for loop takes only one else")
	}
	if l.body, err = t.compile(node.Body, true); err == nil && l.hasElse {
		l.otherwise, err = t.compile(node.Clauses[0].Body, inLoop)
	}
	return l.run, err
}

func (l loop) run(r *run) error {
	items, err := l.choose(r)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return r.do(l.otherwise)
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
		switch err := r.do(l.body); {
		case errors.Is(err, errBreak):
			return nil
		case err != nil && !errors.Is(err, errContinue):
			return err
		}
	}
	return nil
}

// choose returns the items that the loop goes through. A missing list is a lack, unless the loop has an else for it.
func (l loop) choose(r *run) ([]any, error) {
	value, err := r.evaluate(l.items)
	if err == nil {
		value, err = r.admit(value)
	}
	if err != nil {
		return nil, err
	}
	var items []any
	switch value := value.(type) {
	case nil:
		if !l.hasElse {
			r.miss(l.items)
		}
	case []any:
		items = slices.Clone(value)
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			items = append(items, []any{name, values.ValueOf(value[name]).Interface()})
		}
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

func (t *template) loopTag(token parser.Token) (step, error) {
	switch token.Name {
	case "break":
		return func(*run) error { return errBreak }, nil
	case "continue":
		return func(*run) error { return errContinue }, nil
	}
	_, statement, err := t.statement(token, expressions.CycleStatementSelector)
	if err != nil {
		return nil, err
	}
	group := statement.Group
	if group == "" {
		group = token.Args
	}
	return func(r *run) error {
		turn := r.cycles[group]
		r.cycles[group]++
		return r.write(statement.Values[turn%len(statement.Values)])
	}, nil
}
