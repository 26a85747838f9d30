package templates

import (
	"cmp"
	"slices"
	"strings"

	"github.com/osteele/liquid/values"
)

const errNoList misuse = "has a value that is not a list"

func listFilter(work func(items, args []any) (any, error)) *filter {
	return &filter{apply: func(in any, args []any) (any, error) {
		items, ok := in.([]any)
		if !ok {
			return nil, errNoList
		}
		return work(slices.Clone(items), args)
	}}
}

// addListFilters replaces the library's filters that compare items, so that they do so as the operators do,
// and join, which would pass over a missing item.
func addListFilters(to filterTable) {
	to["join"] = listFilter(func(items, args []any) (any, error) {
		words := make([]string, len(items))
		for i, item := range items {
			var printable bool
			if words[i], printable = spell(item); item == nil {
				return nil, nil
			} else if !printable {
				return nil, errNoText
			}
		}
		separator, _ := spell(append(args, " ")[0])
		return strings.Join(words, separator), nil
	})
	to["join"].growth = func(in any, args []any) int { return values.Length(in) * weight(args) }
	for name, answer := range map[string]func(items []any, matches func(any) bool) any{
		"where": func(items []any, matches func(any) bool) any {
			return slices.DeleteFunc(items, func(item any) bool { return !matches(item) })
		},
		"reject": func(items []any, matches func(any) bool) any { return slices.DeleteFunc(items, matches) },
		"has":    func(items []any, matches func(any) bool) any { return slices.ContainsFunc(items, matches) },
		"find": func(items []any, matches func(any) bool) any {
			return append([]any{nil}, items...)[1+slices.IndexFunc(items, matches)]
		},
		"find_index": func(items []any, matches func(any) bool) any {
			if at := slices.IndexFunc(items, matches); at >= 0 {
				return at
			}
			return nil
		},
	} {
		to[name] = listFilter(func(items, args []any) (any, error) {
			if len(args) < 1 || len(args) > 2 {
				return nil, errArguments
			}
			return answer(items, func(item any) bool {
				value := memberOf(item, args)
				if text, isText := item.(string); isText && contains(text, args[0]) || isNumber(item) && equal(item, args[0]) {
					value = args[0] // As in Liquid, a string's members are its parts, and a number's is itself.
				}
				return len(args) == 1 && isTrue(value) || len(args) == 2 && equal(value, args[1])
			}), nil
		})
	}
	to["compact"] = listFilter(func(items, args []any) (any, error) {
		return slices.DeleteFunc(items, func(item any) bool { return memberOf(item, args) == nil }), nil
	})
	to["uniq"] = listFilter(func(items, args []any) (any, error) {
		seen := map[string]bool{}
		return slices.DeleteFunc(items, func(item any) bool {
			text, printable := spell(memberOf(item, args))
			repeated := printable && seen[text]
			seen[text] = true
			return repeated
		}), nil
	})
	to["sort"] = sortFilter(func(key any) any { return key })
	to["sort_natural"] = sortFilter(func(key any) any {
		text, _ := spell(key)
		return strings.ToLower(text)
	})
}

func sortFilter(fold func(key any) any) *filter {
	return listFilter(func(items, args []any) (any, error) {
		slices.SortStableFunc(items, func(a, b any) int {
			a, b = memberOf(a, args), memberOf(b, args)
			order, _ := compare(fold(a), fold(b))
			last := map[bool]int{true: 1} // What is missing comes last.
			return cmp.Or(last[a == nil]-last[b == nil], order)
		})
		return items, nil
	})
}

// memberOf returns the item's member of that name or, with no name, the item.
func memberOf(item any, args []any) any {
	if len(args) == 0 {
		return item
	}
	return values.ValueOf(item).PropertyValue(values.ValueOf(args[0])).Interface()
}
