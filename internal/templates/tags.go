package templates

import (
	"regexp"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
)

// clause is a block's opening tag, or one that divides it, with the steps up to the next.
type clause struct {
	token
	body block
}

// dividers has the tags that open a block, with those that may divide it.
var dividers = map[string][]string{"if": {"elsif", "else"}, "unless": {"elsif", "else"}, "case": {"when", "else"}, "for": {"else"}, "capture": {}}

var (
	strayBraces  = regexp.MustCompile(`\{[{%]|[}%]\}`)
	strayOpening = regexp.MustCompile(`\{[{%]`)
)

// compile takes the tokens up to the end of the block that this tag opens. The block is silent if it can print only space.
func (t *template) compile(open token, inLoop bool) (clauses []clause, silent bool, err error) {
	clauses, silent = []clause{{token: open}}, true
	for len(t.tokens) > 0 {
		next := t.next()
		inLoop := inLoop || open.name == "for" && len(clauses) == 1
		var do step
		var quiet bool
		switch {
		case open.name != "" && next.name == "end"+open.name:
			return clauses, silent, nil
		case next.name == "else" && next.args != "":
			return nil, false, faultAt(next, "else takes no condition; write elsif")
		case slices.Contains(dividers[open.name], next.name):
			clauses = append(clauses, clause{token: next})
			continue
		case dividers[next.name] != nil:
			do, quiet, err = t.block(next, inLoop)
		default:
			do, err = t.tag(next, inLoop)
			quiet = next.name == "assign" || next.name == "comment" || next.name == "" && strings.Trim(next.args, " \t\n") == ""
		}
		if err != nil {
			return nil, false, err
		}
		last := &clauses[len(clauses)-1]
		last.body, silent = append(last.body, do), silent && quiet
	}
	if open.name != "" {
		err = faultAt(open, "%s has no end%[1]s", open.name)
	}
	return clauses, silent, err
}

func (t *template) next() (next token) {
	next, t.tokens = t.tokens[0], t.tokens[1:]
	return next
}

func (t *template) block(open token, inLoop bool) (do step, silent bool, err error) {
	clauses, silent, err := t.compile(open, inLoop)
	switch {
	case err != nil:
	case open.name == "capture":
		do, err = capture(clauses[0])
		return do, true, err
	case open.name == "for":
		do, err = t.loop(clauses)
	case open.name == "case":
		do, err = t.choice(clauses)
	default:
		do, err = t.condition(clauses)
	}
	if !silent {
		return do, false, err
	}
	unheard := block{do}
	return func(r *run) error {
		_, err := r.capture(unheard)
		return err
	}, true, err
}

func (t *template) tag(tag token, inLoop bool) (step, error) {
	switch tag.name {
	case "", verbatim:
		stray := strayBraces
		if t.part == HTMLPart {
			stray = strayOpening // A style sheet may end in }} or %}.
		}
		if at := stray.FindStringIndex(tag.source); at != nil {
			tag.line += strings.Count(tag.source[:at[0]], "\n")
			return nil, faultAt(tag, "%s is not part of a whole tag", tag.source[at[0]:at[1]])
		}
		return func(r *run) error { return r.write(tag.args) }, nil
	case "comment":
		for depth := 1; len(t.tokens) > 0; {
			if depth += map[string]int{"comment": 1, "endcomment": -1}[t.next().name]; depth == 0 {
				return func(*run) error { return nil }, nil
			}
		}
		fallthrough
	case "raw":
		return nil, faultAt(tag, "%s has no end%[1]s", tag.name)
	case "#":
		return nil, faultAt(tag, "each line of an inline comment must start with #")
	case "echo":
		return t.output(tag)
	case "assign":
		return t.assign(tag)
	case "cycle":
		return t.cycle(tag)
	case "break", "continue":
		if !inLoop {
			return nil, faultAt(tag, "%s belongs inside a for loop", tag.name)
		}
		return func(*run) error { return interruption(tag.name) }, nil
	case "include", "render":
		return nil, faultAt(tag, "%s is not allowed, because a template reads no files", tag.name)
	}
	return nil, faultAt(tag, "there is no tag %s, or it does not belong here", tag.name)
}

func (t *template) output(tag token) (step, error) {
	e, err := t.expression(tag)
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
			return faultAt(tag, "%s is a list or an object, which cannot be printed whole", tag.source)
		case t.part == HTMLPart:
			return r.printHTML(e, text)
		}
		return r.write(text)
	}, err
}

func (t *template) assign(tag token) (step, error) {
	e, statement, err := t.statement(tag, expressions.AssignStatementSelector)
	if err != nil {
		return nil, err
	}
	name := statement.Assignment.Variable
	if e.evaluator = statement.ValueFn; name == "" {
		return nil, syntaxError(tag)
	}
	return func(r *run) error {
		value, err := r.evaluate(e)
		r.set(name, value, e)
		return err
	}, nil
}

var captureName = regexp.MustCompile(`^` + identifier + `$`)

func capture(c clause) (step, error) {
	name := strings.Trim(c.args, `"'`)
	if !captureName.MatchString(name) {
		return nil, syntaxError(c.token)
	}
	return func(r *run) error {
		// What is missing inside counts only if the captured text is printed.
		outside := r.missing
		r.missing = nil
		pieces, err := r.capture(c.body)
		r.set(name, pieces.String(), nil)
		if r.captured[name] = pieces; len(r.missing) > 0 {
			r.variables[name], r.origins[name] = nil, r.missing
		}
		r.missing = outside
		return err
	}, nil
}

func (t *template) condition(clauses []clause) (_ step, err error) {
	tests := make([]*expression, len(clauses))
	for i, c := range clauses {
		if c.name == "else" {
			c.args = "true"
		}
		if tests[i], err = t.expression(c.token); err != nil {
			return nil, err
		}
	}
	return func(r *run) error {
		for i, c := range clauses {
			if value, err := r.evaluate(tests[i]); err != nil {
				return err
			} else if isTrue(value) != (c.name == "unless") {
				return r.do(c.body)
			}
		}
		return nil
	}, nil
}

// choice runs a when for each of its values that matches, and an else if none has so far.
func (t *template) choice(clauses []clause) (step, error) {
	subject, err := t.expression(clauses[0].token)
	values := make([][]expressions.Expression, len(clauses))
	for i, c := range clauses {
		if c.name == "when" {
			_, statement, err := t.statement(c.token, expressions.WhenStatementSelector)
			if err != nil {
				return nil, err
			}
			values[i] = statement.Exprs
		}
	}
	return func(r *run) error {
		chosen, err := r.evaluate(subject)
		matched := false
		for i, c := range clauses {
			if err == nil && c.name == "else" && !matched {
				err = r.do(c.body)
			}
			for j := 0; err == nil && j < len(values[i]); j++ {
				var value any
				if value, err = r.evaluate(&expression{token: c.token, evaluator: values[i][j]}); err == nil && equal(chosen, value) {
					matched, err = true, r.do(c.body)
				}
			}
		}
		return err
	}, err
}
