package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxSubject is about what an inbox shows.
	maxSubject = 72
	// minSentence keeps a greeting from being the whole subject.
	minSentence = 20
)

// SubjectOf takes a subject from a text's first line, up to any link. Words of our own would be in
// one language, and might say what the text does not.
func SubjectOf(text string) string {
	lines := strings.FieldsFunc(strings.TrimSpace(text), func(r rune) bool { return r == '\n' || r == '\r' })
	var words []string
	for _, line := range lines {
		// A greeting on a line of its own ends in a comma.
		if words = append(words, strings.Fields(line)...); !strings.HasSuffix(strings.TrimSpace(line), ",") {
			break
		}
	}
	link := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "://") })
	if link >= 0 {
		words = words[:link]
	}
	subject := strings.Join(words, " ")
	long := utf8.RuneCountInString(subject) > maxSubject
	if long {
		subject = string([]rune(subject)[:maxSubject])
	}
	sentence := max(strings.LastIndex(subject, ". "), strings.LastIndex(subject, "! "))
	switch space := strings.LastIndex(subject, " "); {
	case (long || link >= 0) && sentence >= minSentence && !strings.HasSuffix(subject, "."):
		subject = subject[:sentence+1]
	case long && space >= minSentence:
		subject = subject[:space] + "..."
	case long:
		subject += "..."
	}
	return cmp.Or(strings.TrimRight(subject, ":, "), "Your order")
}
