package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFileBytes = 1 << 20

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // The operator names the file.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileBytes+1))
}

// readNamed reads the file that a variable names. The caller puts the variable's name before the error.
func readNamed(path string) ([]byte, error) {
	text, err := readBounded(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("names a file that cannot be read: %w", failure.Err)
	}
	if len(text) > maxFileBytes {
		return nil, errors.New("names a file of more than 1 MiB")
	}
	return text, err
}

// parseFile returns the root of the file. The caller puts the setting's name before the error.
func parseFile(path string) (*yaml.Node, error) {
	text, err := readNamed(path)
	if err != nil {
		return nil, err
	}
	if at := oddSpace.FindIndex(text); at != nil {
		return nil, fmt.Errorf("line %d: has a no-break space, as pasted text often does; YAML takes only plain spaces there",
			1+bytes.Count(text[:at[1]], []byte("\n")))
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("names a file that is empty; give it routes, brands, tokens, users or sign_on, or unset the setting")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case isNull(next.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts; join the two, without the ---", next.Line)
		default:
			root = next.Content[0]
		}
	}
}

var (
	tabIndent     = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	bareReference = regexp.MustCompile(`(?m)^[^#\n]*[\[{,]\s*(\w+:\s+)?\$\{`)
	// YAML takes a no-break space for a letter.
	// In an indent, after a colon or a dash, or before a comment, that changes the file's structure.
	oddSpace = regexp.MustCompile(`(?m)^[ -]*[^\P{Zs} ]|^(?:[^#"'\n]|"[^"\n]*"|'[^'\n]*')*(?::[^\P{Zs} ]|[^\P{Zs} ]#)`)
	// The parser quotes the name of an unknown anchor, which may be a secret that starts with *.
	quotedAnchor = regexp.MustCompile(`anchor '(.*)'`)
)

// syntaxError names the likely cause if there is one, because the parser's words seldom do.
func syntaxError(text []byte, err error) error {
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if anchor := quotedAnchor.FindStringSubmatch(err.Error()); anchor != nil {
		return fmt.Errorf("line %d: a value starts with * and names no anchor; put it in quotes",
			lineAt(max(bytes.Index(text, []byte("*"+anchor[1])), 0)))
	}
	if at := tabIndent.FindIndex(text); at != nil {
		return fmt.Errorf("line %d: is indented with a tab; YAML takes only spaces", lineAt(at[0]))
	}
	if at := bareReference.FindIndex(text); at != nil {
		return fmt.Errorf(`line %d: inside { } or [ ], a ${NAME} needs quotes around it`, lineAt(at[1]))
	}
	return errors.New("is not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
}
