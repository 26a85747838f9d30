package templates

import (
	"maps"
	"slices"
	"strings"

	"github.com/osteele/liquid/values"
)

// comparisons names the filter that stands for each operator.
var comparisons = map[string]string{
	"==": "_equal", "!=": "_unequal", "<>": "_unequal", "<": "_less", ">": "_greater", "<=": "_not_greater", ">=": "_not_less", "contains": "_contains",
}

func addComparisons(to filterTable) {
	ordered := func(holds func(order int) bool) func(a, b any) bool {
		return func(a, b any) bool {
			// As text, the cell "9" would come after "10".
			x, errX := decimalOf(a)
			if y, errY := decimalOf(b); errX == nil && errY == nil {
				return holds(x.Cmp(y))
			}
			order, ok := compare(a, b)
			return ok && holds(order)
		}
	}
	for operator, test := range map[string]func(a, b any) bool{
		"==":       equal,
		"!=":       func(a, b any) bool { return !equal(a, b) },
		"<":        ordered(func(order int) bool { return order < 0 }),
		">":        ordered(func(order int) bool { return order > 0 }),
		"<=":       ordered(func(order int) bool { return order <= 0 }),
		">=":       ordered(func(order int) bool { return order >= 0 }),
		"contains": contains,
	} {
		to[comparisons[operator]] = &filter{takesNil: true, apply: func(in any, args []any) (any, error) { return test(in, args[0]), nil }}
	}
}

// equal holds between any two blank values, so nil, "", blank and empty all test for the same thing.
func equal(a, b any) bool {
	if isBlank(a) || isBlank(b) {
		return isBlank(a) == isBlank(b)
	}
	if x, isList := a.([]any); isList {
		y, _ := b.([]any)
		return slices.EqualFunc(x, y, equal)
	}
	if x, isObject := a.(map[string]any); isObject {
		y, _ := b.(map[string]any)
		return maps.EqualFunc(x, y, func(a, b any) bool { return equal(values.ValueOf(a).Interface(), values.ValueOf(b).Interface()) })
	}
	order, ok := compare(a, b)
	return ok && order == 0
}

// compare reads a string beside a number as a number, because every column of a spreadsheet is a string.
// Nil, a list and an object have no order.
func compare(a, b any) (order int, ok bool) {
	if isNumber(a) || isNumber(b) {
		x, errX := decimalOf(a)
		y, errY := decimalOf(b)
		return x.Cmp(y), errX == nil && errY == nil
	}
	x, okX := spell(a)
	y, okY := spell(b)
	return strings.Compare(x, y), okX && okY
}

func contains(whole, part any) bool {
	text, printable := spell(part)
	switch whole := whole.(type) {
	case []any:
		return isTrue(part) && slices.ContainsFunc(whole, func(item any) bool { return equal(item, part) })
	case map[string]any:
		_, found := whole[text]
		return found
	}
	within, _ := spell(whole)
	return printable && strings.Contains(within, text)
}
