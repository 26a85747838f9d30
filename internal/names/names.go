// Package names reads the name of a brand or a route, as every door and the settings do.
package names

import (
	"regexp"
	"strings"
)

// Default is the brand of a notice that names none, and the route of the environment's gateway.
const Default = "default"

// Rule says what Read accepts.
const Rule = "must be 1 to 40 of a-z and 0-9, with single - or _ between them"

// MaxLength leaves room for a prefix, because a name becomes part of a River queue's.
const MaxLength = 40

// Pattern is what a name matches as it is stored. River takes no other for a queue.
const Pattern = `^[a-z0-9]+([_-][a-z0-9]+)*$`

var typedPattern = regexp.MustCompile(strings.ReplaceAll(Pattern, "a-z", "A-Za-z"))

// Read returns a name in lower case and without the space around it. An empty one is not valid.
func Read(typed string) (name string, valid bool) {
	typed = strings.TrimSpace(typed)
	if len(typed) > MaxLength || !typedPattern.MatchString(typed) {
		return "", false
	}
	// A trimmed value would keep its padding in memory.
	return strings.Clone(strings.ToLower(typed)), true
}
