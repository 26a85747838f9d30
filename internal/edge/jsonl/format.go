package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"unicode/utf8"
)

const wanted = `JSON Lines has one notice to a line, like {"id":"shipped-1","to":"+12025550142","text":"It has shipped."}`

var (
	arrayStart = regexp.MustCompile(`^\[\s*(\{|$)`)
	csvHeader  = regexp.MustCompile(`(?i)^sep=.$|^([\w "]*[,;\t])*[ "]*(id|to|text)[ "]*([,;\t][\w "]*)*$`)
	neighbours = regexp.MustCompile(`\}[\s,]*\{`)
)

// wrongFormat judges by the first line, so that a file in another format gets one message, not one a line.
func wrongFormat(first []byte) error {
	switch {
	case arrayStart.Match(first):
		return errors.New("the input is a JSON array; convert it with `jq -c '.[]'`. " + wanted)
	case string(first) == "{":
		return errors.New("the input is pretty-printed JSON; convert it with `jq -c .`. " + wanted)
	case csvHeader.Match(first):
		return errors.New("the input is CSV. " + wanted)
	}
	return nil
}

// hint names the likely cause of a line that is not JSON.
func hint(line []byte) string {
	switch {
	case !utf8.Valid(line), bytes.IndexByte(line, 0) >= 0:
		return " (save the file as UTF-8)"
	case json.Valid(line):
		return ""
	case line[0] != '{' && bytes.ContainsAny(line, ",;\t"):
		return " (it looks like CSV, or a part of pretty-printed JSON; write one object to a line)"
	case neighbours.Match(line):
		return " (write one notice to a line, and end lines with LF or CRLF)"
	case bytes.HasSuffix(line, []byte("},")):
		return " (JSON Lines has no comma between notices)"
	}
	return ""
}
