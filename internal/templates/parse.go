package templates

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/osteele/liquid/parser"
	"github.com/osteele/liquid/render"
	"github.com/osteele/liquid/tags"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// template is one parsed file.
type template struct {
	file, source string
	// fault is set if it can word nothing.
	fault         *Lack
	subject, body block
	// filters names those that it uses.
	filters map[string]bool
}

// grammar knows which tags open, divide and close a block.
var grammar = func() parser.Config {
	config := render.NewConfig()
	tags.AddStandardTags(&config)
	return config.Config
}()

// lineError is a fault at one line of a template. It quotes nothing but the template.
type lineError struct {
	line    int
	problem string
}

func (e *lineError) Error() string { return fmt.Sprintf("at line %d: %s", e.line, e.problem) }

func faultAt(token parser.Token, format string, args ...any) error {
	return &lineError{token.SourceLoc.LineNo, fmt.Sprintf(format, args...)}
}

func parse(file, source string, mail bool) *template {
	t := &template{file: file, source: source, filters: map[string]bool{}}
	if err := t.parse(mail); err != nil {
		t.fault = templateLack("the template %s is broken %v", file, err)
	}
	return t
}

var subjectLine = regexp.MustCompile(`^(\s*)(?i:subject) *:(.*)\n?`)

func (t *template) parse(mail bool) error {
	text, err := decode(t.source)
	if err != nil {
		return err
	}
	line := 1
	if mail {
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
		if recover() != nil { // The library's lexer panics on these.
			err = &lineError{line, "a tag from there on has a number that is too large, or a sign such as a curly quote"}
		}
	}()
	start := parser.SourceLoc{LineNo: line}
	if err := checkClosed(parser.Scan(text, start, nil)); err != nil {
		return nil, err
	}
	root, parseErr := grammar.Parse(text, start)
	if parseErr != nil {
		_, problem, _ := strings.Cut(parseErr.Error(), ": ")
		return nil, &lineError{parseErr.LineNumber(), problem}
	}
	sequence, ok := root.(*parser.ASTSeq)
	if !ok {
		return nil, errors.New("in a way that the Liquid library does not explain")
	}
	return t.compile(sequence.Children, false)
}

var strayBraces = regexp.MustCompile(`\{[{%]|[}%]\}`)

// checkClosed finds what the library lets through: half a tag, which would be sent as it stands,
// and a comment or raw block that swallows the rest.
func checkClosed(tokens []parser.Token) error {
	var open *parser.Token
	for _, token := range tokens {
		switch {
		case open != nil:
			if token.Name == "end"+open.Name {
				open = nil
			}
		case token.Name == "comment" || token.Name == "raw":
			open = &token
		case token.Type == parser.TextTokenType:
			if at := strayBraces.FindStringIndex(token.Source); at != nil {
				token.SourceLoc.LineNo += strings.Count(token.Source[:at[0]], "\n")
				return faultAt(token, "%s is not part of a whole tag on that line", token.Source[at[0]:at[1]])
			}
		}
	}
	if open != nil {
		return faultAt(*open, "%s has no end%[1]s", open.Name)
	}
	return nil
}

// compile turns parsed nodes into steps.
func (t *template) compile(nodes []parser.ASTNode, inLoop bool) (steps block, err error) {
	trims := func(i int, direction parser.TrimDirection) bool {
		if i < 0 || i >= len(nodes) {
			return false
		}
		trim, ok := nodes[i].(*parser.ASTTrim)
		return ok && trim.TrimDirection == direction
	}
	for i, node := range nodes {
		var next step
		switch node := node.(type) {
		case *parser.ASTText:
			text := node.Source
			if trims(i-1, parser.Right) {
				text = strings.TrimLeftFunc(text, unicode.IsSpace)
			}
			if trims(i+1, parser.Left) {
				text = strings.TrimRightFunc(text, unicode.IsSpace)
			}
			next = literal(text)
		case *parser.ASTRaw:
			next = literal(strings.Join(node.Slices, ""))
		case *parser.ASTObject:
			next, err = t.output(node.Token)
		case *parser.ASTTag:
			next, err = t.tag(node.Token, inLoop)
		case *parser.ASTBlock:
			next, err = t.blockTag(node, inLoop)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, next)
	}
	return steps, nil
}
