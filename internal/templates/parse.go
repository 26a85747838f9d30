package templates

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// template is one parsed file.
type template struct {
	file, source string
	part         Part
	// fault is set if the file cannot be parsed.
	fault         *Lack
	subject, body block
	// filters holds the names of the filters that the template uses.
	filters map[string]bool
	// tokens are those that are still to be compiled.
	tokens []token
}

// lineError is a fault at one line of a template. It quotes nothing but the template.
type lineError struct {
	line    int
	problem string
}

func (e *lineError) Error() string { return fmt.Sprintf("at line %d: %s", e.line, e.problem) }

func faultAt(tag token, format string, args ...any) error {
	return &lineError{tag.line, fmt.Sprintf(format, args...)}
}

func parse(file, source string, part Part) *template {
	t := &template{file: file, source: source, part: part, filters: map[string]bool{}}
	if err := t.parse(); err != nil {
		t.fault = templateLack("the template %s is broken %v", file, err)
	}
	return t
}

var subjectLine = regexp.MustCompile(`^(\s*)(?i:subject)\p{Zs}*:(.*)\n?`)

func (t *template) parse() error {
	text, err := decode(t.source)
	if err != nil {
		return err
	}
	line := 1
	if t.part == MailPart {
		match := subjectLine.FindStringSubmatch(text)
		if match == nil || strings.TrimSpace(match[2]) == "" {
			return &lineError{1, `a mail's first line must be its subject, such as "Subject: Your order is on its way"`}
		}
		line += strings.Count(match[1], "\n")
		if t.subject, err = t.parsePart(match[2], line); err != nil {
			return err
		}
		text, line = text[len(match[0]):], line+1
	}
	if strings.TrimSpace(text) == "" {
		return &lineError{line, "it has no text"}
	}
	t.body, err = t.parsePart(text, line)
	return err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode undoes what editors do as they save.
func decode(source string) (string, error) {
	source, _, err := transform.String(encodings.BOMOverride(transform.Nop), source)
	if err != nil {
		return "", &lineError{1, err.Error()}
	}
	source = lineEnds.Replace(source)
	if at := strings.IndexFunc(source, func(r rune) bool { return r == utf8.RuneError || r == 0 }); at >= 0 {
		return "", &lineError{1 + strings.Count(source[:at], "\n"), "a character there is not UTF-8; save the file as UTF-8"}
	}
	return source, nil
}

// parsePart parses a subject or a body that starts on that line.
func (t *template) parsePart(text string, line int) (_ block, err error) {
	defer func() {
		if recover() != nil { // The library's lexer panics on a huge number or an unknown character.
			err = &lineError{line, "a tag from there on has a number that is too large, or a sign such as a curly quote"}
		}
	}()
	t.tokens = scan(text, line)
	clauses, _, err := t.compile(token{}, false)
	if err != nil {
		return nil, err
	}
	return clauses[0].body, nil
}
