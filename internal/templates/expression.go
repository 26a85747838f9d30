package templates

import (
	"regexp"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
)

// expression is what stands in an output or a tag, with what is needed to name a missing value in a Lack.
type expression struct {
	token     token
	evaluator expressions.Expression
	// reads are the variables that it mentions, but for those that default replaces with a constant.
	reads []variable
	// mayBeBlank is set if it spells out an empty string, as `note | default: ""` does.
	mayBeBlank bool
}

// variable is a name or a path, such as parcel.carrier.
type variable struct {
	path      string
	evaluator expressions.Expression
}

const (
	quoted     = `"(?:[^"\\]|\\.)*"|'[^']*'`
	identifier = `[\pL_][\pL\pM\pN_-]*\??`
	member     = `\.` + identifier + `|\[(?:-?\d+|"[^"\\]*"|'[^']*'|` + identifier + `)\]`
)

var (
	// wordPattern finds the strings, comparisons, filters, keywords and variables of an expression.
	wordPattern = regexp.MustCompile(`(?s)` + quoted + `|[=!<>]=|<>|[<>]|\|\s*` + identifier + `|\)\s*(?:\[|\.[^.])|\.\.|\.` + identifier +
		`|` + identifier + `(?::|(?:` + member + `)*)`)
	defaulted = regexp.MustCompile(`^\s*\|\s*default:\s*["'\d]`)
	keywords  = []string{"and", "or", "in", "true", "false", "nil", "null", "blank", "empty", "reversed"}
)

// prepare reads the source of an expression, and returns it with each comparison written as a filter: `a > b` becomes
// `a | _greater: b`. The library's own comparisons know neither blank nor exact numbers, and are wrong without saying so.
func (t *template) prepare(tag token) (*expression, string, error) {
	e, source := &expression{token: tag}, tag.args
	var rewritten strings.Builder
	copied := 0
	for _, at := range wordPattern.FindAllStringIndex(source, -1) {
		switch word := source[at[0]:at[1]]; {
		case comparisons[word] != "":
			t.filters[comparisons[word]] = true
			rewritten.WriteString(source[copied:at[0]] + " | " + comparisons[word] + ": ")
			copied = at[1]
		case word[0] == '"' || word[0] == '\'':
			e.mayBeBlank = e.mayBeBlank || strings.TrimSpace(strings.ReplaceAll(word[1:len(word)-1], `\n`, "")) == ""
		case word[0] == '|':
			name := strings.TrimSpace(word[1:])
			if filters[name] == nil {
				return nil, "", faultAt(tag, "there is no filter %s", name)
			}
			t.filters[name] = true
		case word[0] == ')':
			// The library would call a range's Go methods, one of which builds all its items.
			return nil, "", faultAt(tag, "brackets cannot be followed by . or [; assign the value first")
		case word[0] != '.' && !strings.HasSuffix(word, ":") && !slices.Contains(keywords, word) && !defaulted.MatchString(source[at[1]:]):
			if evaluator, err := expressions.Parse(word); err == nil {
				e.reads = append(e.reads, variable{word, evaluator})
			}
		}
	}
	return e, rewritten.String() + source[copied:], nil
}

func (t *template) expression(tag token) (*expression, error) {
	e, source, err := t.prepare(tag)
	if err != nil {
		return nil, err
	}
	if e.evaluator, err = expressions.Parse(source); err != nil {
		return nil, syntaxError(tag)
	}
	return e, nil
}

// statement parses the arguments of a tag that has a grammar of its own. The caller sets the expression's evaluator.
func (t *template) statement(tag token, selector string) (*expression, *expressions.Statement, error) {
	e, source, err := t.prepare(tag)
	if err != nil {
		return nil, nil, err
	}
	statement, err := expressions.ParseStatement(selector, source)
	if err != nil {
		return nil, nil, syntaxError(tag)
	}
	if len(e.reads) > 0 && (statement.ValueFn != nil || statement.Expr != nil) {
		e.reads = e.reads[1:] // The first name is the one that the tag sets.
	}
	return e, statement, nil
}

func syntaxError(tag token) error {
	return faultAt(tag, "syntax error in %s", strings.Join(strings.Fields(tag.source), " "))
}
