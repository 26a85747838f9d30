package templates

import (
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
	to["where"] = listFilter(func(items, args []any) (any, error) {
		return slices.DeleteFunc(items, func(item any) bool {
			value := memberOf(item, args)
			if len(args) < 2 {
				return value == nil || value == false
			}
			return !equal(value, args[1])
		}), nil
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
	to["sort"] = sortFilter(func(text string) string { return text })
	to["sort_natural"] = sortFilter(strings.ToLower)
	for _, name := range []string{"where", "uniq", "sort", "sort_natural"} {
		to[name].growth = membersWeight
	}
}

func sortFilter(fold func(string) string) *filter {
	return listFilter(func(items, args []any) (any, error) {
		keys, places := make([]any, len(items)), make([]int, len(items))
		for i, item := range items {
			keys[i], places[i] = memberOf(item, args), i
			if text, ok := keys[i].(string); ok {
				keys[i] = fold(text)
			}
		}
		slices.SortStableFunc(places, func(a, b int) int {
			order, _ := compare(keys[a], keys[b])
			return order
		})
		sorted := make([]any, len(items))
		for i, place := range places {
			sorted[i] = items[place]
		}
		return sorted, nil
	})
}

// membersWeight is the weight of the members by which a filter tells a list's items apart.
func membersWeight(in any, args []any) (sum int) {
	items, _ := in.([]any)
	for _, item := range items {
		sum += itemCost + weight(memberOf(item, args))
	}
	return sum
}

// memberOf returns the item's member of that name or, with no name, the item.
func memberOf(item any, args []any) any {
	if len(args) == 0 {
		return item
	}
	return values.ValueOf(item).PropertyValue(values.ValueOf(args[0])).Interface()
}
