package templates

import (
	"regexp"
	"strings"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/parser"
)

func literal(text string) step { return func(r *run) error { return r.write(text) } }

func (t *template) output(token parser.Token) (step, error) {
	e, err := t.expression(token)
	return func(r *run) error {
		value, err := r.evaluate(e)
		if err != nil {
			return err
		}
		text, printable := spell(value)
		switch {
		case isBlank(value) && (!printable || !e.mayBeBlank):
			r.miss(e)
		case !printable:
			return faultAt(token, "%s is a list or an object, which cannot be printed whole", token.Source)
		}
		return r.write(text)
	}, err
}

func (t *template) tag(token parser.Token, inLoop bool) (step, error) {
	switch token.Name {
	case "assign":
		return t.assign(token)
	case "break", "continue", "cycle":
		if !inLoop {
			return nil, faultAt(token, "%s belongs inside a for loop", token.Name)
		}
		return t.loopTag(token)
	case "include", "render":
		return nil, faultAt(token, "%s is not allowed, because a template reads no files", token.Name)
	}
	return nil, faultAt(token, "there is no tag %s", token.Name)
}

func (t *template) blockTag(node *parser.ASTBlock, inLoop bool) (step, error) {
	switch node.Name {
	case "if", "unless":
		return t.condition(node, inLoop)
	case "case":
		return t.choice(node, inLoop)
	case "for":
		return t.loop(node, inLoop)
	case "capture":
		return t.capture(node, inLoop)
	}
	return nil, faultAt(node.Token, "there is no tag %s", node.Name)
}

func (t *template) assign(token parser.Token) (step, error) {
	e, statement, err := t.statement(token, expressions.AssignStatementSelector)
	if err != nil {
		return nil, err
	}
	name := statement.Assignment.Variable
	if name == "" {
		return nil, syntaxError(token)
	}
	e.evaluator = statement.ValueFn
	return func(r *run) error {
		value, err := r.evaluate(e)
		if err == nil {
			value, err = r.admit(value)
		}
		if err == nil {
			r.set(name, value, e)
		}
		return err
	}, nil
}

var captureName = regexp.MustCompile(`^` + identifier + `$`)

func (t *template) capture(node *parser.ASTBlock, inLoop bool) (step, error) {
	name := strings.Trim(node.Args, ` "'`)
	if !captureName.MatchString(name) {
		return nil, syntaxError(node.Token)
	}
	body, err := t.compile(node.Body, inLoop)
	return func(r *run) error {
		// What is missing inside counts only if the captured text is printed.
		outside := r.missing
		r.missing = nil
		text, err := r.capture(body)
		if r.set(name, text, nil); len(r.missing) > 0 {
			r.variables[name], r.origins[name] = nil, r.missing
		}
		r.missing = outside
		return err
	}, err
}

// branch is one way through an if, unless or case. One with no tests is always taken.
type branch struct {
	tests []*expression
	body  block
}

func (t *template) condition(node *parser.ASTBlock, inLoop bool) (step, error) {
	var branches []branch
	for _, clause := range append([]*parser.ASTBlock{node}, node.Clauses...) {
		body, err := t.compile(clause.Body, inLoop)
		if err != nil {
			return nil, err
		}
		b := branch{body: body}
		if clause.Name != "else" {
			test, err := t.expression(clause.Token)
			if err != nil {
				return nil, err
			}
			b.tests = append(b.tests, test)
		} else if clause.Args != "" {
			return nil, faultAt(clause.Token, "else takes no condition; write elsif")
		}
		branches = append(branches, b)
	}
	return func(r *run) error {
		return r.takeFirst(branches, func(i int, value any) bool {
			return (value != nil && value != false) != (i == 0 && node.Name == "unless")
		})
	}, nil
}

func (t *template) choice(node *parser.ASTBlock, inLoop bool) (step, error) {
	subject, err := t.expression(node.Token)
	if err != nil {
		return nil, err
	}
	branches := make([]branch, len(node.Clauses))
	for i, clause := range node.Clauses {
		if branches[i].body, err = t.compile(clause.Body, inLoop); err != nil {
			return nil, err
		}
		if clause.Name == "when" {
			_, statement, err := t.statement(clause.Token, expressions.WhenStatementSelector)
			if err != nil {
				return nil, err
			}
			for _, evaluator := range statement.Exprs {
				branches[i].tests = append(branches[i].tests, &expression{token: clause.Token, evaluator: evaluator})
			}
		}
	}
	return func(r *run) error {
		chosen, err := r.evaluate(subject)
		if err != nil {
			return err
		}
		return r.takeFirst(branches, func(_ int, value any) bool { return equal(chosen, value) })
	}, nil
}

func (r *run) takeFirst(branches []branch, passes func(branch int, value any) bool) error {
	for i, b := range branches {
		if len(b.tests) == 0 {
			return r.do(b.body)
		}
		for _, test := range b.tests {
			value, err := r.evaluate(test)
			if err != nil {
				return err
			}
			if passes(i, value) {
				return r.do(b.body)
			}
		}
	}
	return nil
}
