package templates

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/values"
	"golang.org/x/text/unicode/norm"
)

// A run pays for each step and for each byte that it handles, which bounds its time and its memory alike.
// A clock would not do: on a busy machine it would fail a notice that is fine.
const (
	budget   = 1 << 20
	stepCost = 8
	turnCost = 64
	itemCost = 32
)

// mostNamed bounds how many missing values one lack names.
const mostNamed = 8

var errTooCostly = errors.New("too costly")

type (
	step  func(*run) error
	block []step
)

// piece is a value that was printed, or some of the template's own text.
type piece struct {
	text    string
	isValue bool
}

type written []piece

func (w written) String() string {
	var text strings.Builder
	for _, p := range w {
		text.WriteString(p.text)
	}
	return text.String()
}

// run is one rendering of a template.
type run struct {
	variables map[string]any
	scope     expressions.Context
	out       written
	left      int
	cycles    map[string]int
	// missing names what was printed and had no value.
	missing []string
	// origins says of each variable that the template left blank which values of the data are to blame.
	origins map[string][]string
	// captured has the pieces of each variable that capture set, and madeBy the filter that made a text. HTML needs them.
	captured map[string]written
	madeBy   map[string]string
}

// render returns the subject and the body, without the space around them. The error is a *Lack.
func (t *template) render(data string) (subject, body string, err error) {
	r := &run{left: budget, cycles: map[string]int{}, origins: map[string][]string{}, captured: map[string]written{}, madeBy: map[string]string{}}
	if r.variables, err = readData(data); err != nil {
		return "", "", err
	}
	r.variables["blank"], r.variables["empty"] = "", "" // Liquid keeps these names, whatever the data holds.
	config := expressions.NewConfig()
	for name := range t.filters {
		f := filters[name]
		if t.part == HTMLPart {
			f = cmp.Or(htmlFilters[name], f)
		}
		config.AddFilter(name, r.guard(name, f))
	}
	r.scope = expressions.NewContext(r.variables, config)

	var head, page written
	if head, err = r.capture(t.subject); err == nil {
		page, err = r.capture(t.body)
	}
	switch {
	case len(r.missing) == 1:
		return "", "", dataLack("the template %s needs %s, which is missing or empty", t.file, r.missing[0])
	case len(r.missing) > 1:
		last := len(r.missing) - 1
		return "", "", dataLack("the template %s needs %s and %s, which are missing or empty", t.file, strings.Join(r.missing[:last], ", "), r.missing[last])
	case errors.Is(err, errTooCostly):
		return "", "", dataLack("the template %s loops too often or makes too long a text with this data", t.file)
	case err != nil:
		return "", "", dataLack("the template %s cannot use this data %v", t.file, err)
	case t.part != HTMLPart:
		return finish(head.String()), finish(page.String()), nil
	}
	if body, err = r.escape(page); err != nil {
		return "", "", dataLack("the template %s makes HTML with a tag, a quote or a comment that is not closed, or is out of place", t.file)
	}
	return "", body, nil
}

// accented matches a letter with its accents.
// Only those are normalized, because full normalization also replaces some characters of Japanese names.
var accented = regexp.MustCompile(`\pL\pM+`)

// finish joins each letter to its accents. Some editors save them apart, which takes a text out of GSM-7.
func finish(text string) string {
	return accented.ReplaceAllStringFunc(strings.TrimSpace(text), norm.NFC.String)
}

func (r *run) spend(cost int) error {
	if r.left -= cost; r.left < 0 {
		return errTooCostly
	}
	return nil
}

func (r *run) do(steps block) error {
	for _, next := range steps {
		if err := r.spend(stepCost); err != nil {
			return err
		}
		if err := next(r); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) capture(steps block) (written, error) {
	defer func(outer written) { r.out = outer }(r.out)
	r.out = nil
	err := r.do(steps)
	return r.out, err
}

func (r *run) write(text string) error {
	r.out = append(r.out, piece{text: text})
	return r.spend(len(text))
}

// evaluate never passes on an error of the library's, because those quote values.
func (r *run) evaluate(e *expression) (value any, err error) {
	if err := r.spend(len(e.token.source)); err != nil {
		return nil, err
	}
	if value, err = r.try(e.evaluator); err == nil {
		value, err = r.admit(value)
	}
	failed, inFilter := errors.AsType[expressions.FilterError](err)
	own, explained := errors.AsType[misuse](failed.Err)
	switch {
	case r.left < 0:
		return nil, errTooCostly
	case inFilter && explained:
		return nil, faultAt(e.token, "%s %s", e.token.source, own)
	case err != nil:
		return nil, faultAt(e.token, "%s has a value of the wrong kind, or a filter with the wrong arguments", e.token.source)
	}
	return value, nil
}

func (r *run) try(evaluator expressions.Expression) (value any, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the Liquid library panicked")
		}
	}()
	return evaluator.Evaluate(r.scope)
}

// admit pays for a value that is about to be kept or worked on, and writes a range out.
func (r *run) admit(value any) (any, error) {
	span, isRange := value.(values.Range)
	if !isRange {
		return value, r.spend(weight(value))
	}
	// The length of a range may have overflowed.
	length := min(max(span.Len(), 0), budget)
	if err := r.spend(length * itemCost); err != nil {
		return nil, err
	}
	items := make([]any, length)
	for i := range items {
		items[i] = span.Index(i)
	}
	return items, nil
}

// set gives a variable the value that came from that expression, if from any.
func (r *run) set(name string, value any, from *expression) {
	var origins []string
	if value == nil && from != nil {
		origins = r.causes(from)
	}
	r.variables[name], r.origins[name], r.captured[name] = named(value), origins, nil
}

// shadow returns a function that restores the variable to its present value.
func (r *run) shadow(name string) (restore func()) {
	value, origins, pieces := r.variables[name], r.origins[name], r.captured[name]
	return func() { r.variables[name], r.origins[name], r.captured[name] = value, origins, pieces }
}

// miss records that the expression had no value. The run goes on, so that one lack names all that is missing.
func (r *run) miss(e *expression) {
	for _, name := range r.causes(e) {
		if len(r.missing) < mostNamed && !slices.Contains(r.missing, name) {
			r.missing = append(r.missing, name)
		}
	}
}

// causes names the blank values that an expression reads or, if there are none, the expression itself or its loop's list.
func (r *run) causes(e *expression) (names []string) {
	for _, v := range e.reads {
		if value, _ := r.try(v.evaluator); !isBlank(value) || len(names) >= mostNamed {
			continue
		}
		if origins := r.origins[v.path]; len(origins) > 0 {
			names = append(names, origins...)
		} else {
			names = append(names, v.path)
		}
	}
	switch {
	case len(names) > 0:
		return names
	case len(e.reads) > 0 && e.token.name == "for":
		return []string{e.reads[0].path}
	}
	return []string{strings.Join(strings.Fields(e.token.args), " ")}
}
