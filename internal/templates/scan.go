package templates

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// token is a tag or, if it has no name, the text between two. An output, {{ x }}, is a tag named echo.
type token struct {
	name, args, source string
	line               int
}

var (
	// A raw block is one match, so that nothing in it is read.
	tagPattern = regexp.MustCompile(strings.ReplaceAll(`(?s)\{%-?_raw_-?%\}(.*?)\{%-?_endraw_-?%\}|\{\{-?(.*?)-?\}\}|\{%-?(.*?)-?%\}`, "_", `[\s\p{Zs}]*`))
	tagName    = regexp.MustCompile(`(?s)^(#|\w+|.?)\s*(.*)`)
	oddSpace   = regexp.MustCompile(`(?s)` + quoted + `|[\p{Zs}\p{Cf}]`)
)

// scan splits a text that starts on that line. The library's scanner knows neither the tag {% liquid %} nor an output that spans lines.
func scan(text string, line int) (tokens []token) {
	done := 0
	take := func(end int) token {
		next := token{source: text[done:end], line: line}
		done, line = end, line+strings.Count(next.source, "\n")
		return next
	}
	between := func(end int) {
		trimmed := strings.HasSuffix(text[:done], "-}}") || strings.HasSuffix(text[:done], "-%}")
		next := take(end)
		if next.args = next.source; trimmed {
			next.args = strings.TrimLeftFunc(next.args, unicode.IsSpace)
		}
		if end < len(text) && text[end+2] == '-' {
			next.args = strings.TrimRightFunc(next.args, unicode.IsSpace)
		}
		tokens = append(tokens, next)
	}
	for _, at := range tagPattern.FindAllStringSubmatchIndex(text, -1) {
		between(at[0])
		switch tag := take(at[1]); {
		case at[2] >= 0:
			tokens = append(tokens, token{name: verbatim, args: text[at[2]:at[3]]})
		case at[4] >= 0:
			tokens = append(tokens, tag.saying("echo "+text[at[4]:at[5]])...)
		default:
			tokens = append(tokens, tag.saying(text[at[6]:at[7]])...)
		}
	}
	between(len(text))
	return tokens
}

// verbatim names a raw block's text. No tag can have that name.
const verbatim = "raw text"

// saying splits a tag into its name and arguments. A liquid tag is one tag for each line, and an inline comment is none.
func (t token) saying(words string) (tags []token) {
	// A no-break or zero-width space comes with pasted text, and nobody can see it.
	plain := oddSpace.ReplaceAllStringFunc(words, func(found string) string {
		if found[0] == '"' || found[0] == '\'' {
			return found
		}
		return " "
	})
	parts := tagName.FindStringSubmatch(strings.TrimSpace(plain))
	if t.name, t.args = parts[1], parts[2]; t.name != "liquid" && t.name != "#" {
		t.name = cmp.Or(t.name, "without a name")
		return []token{t}
	}
	before, rest, _ := strings.Cut(words, t.name)
	for i, statement := range strings.Split(rest, "\n") {
		line := token{source: strings.TrimSpace(statement), line: t.line + strings.Count(before, "\n") + i}
		switch {
		case isBlank(statement) || line.source[0] == '#' || t.name == "#" && i == 0:
		case t.name == "#":
			return []token{t}
		default:
			tags = append(tags, line.saying(statement)...)
		}
	}
	return tags
}
