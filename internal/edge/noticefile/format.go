package noticefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

// maxStart bounds what is read to learn the format.
const maxStart = 1 << 20

var (
	arrayStart = regexp.MustCompile(`^\[\s*([{\]]|$)`)

	errOptions = errors.New("give a JSON file or a notice's flags, not both: the flags fill in the rows of a CSV file, and JSON names its own fields")
	errPretty  = errors.New("the input is a pretty-printed JSON object; put the notices in an array, or write one to a line with `jq -c .`")

	errAboveArray = errors.New("the input has text above its JSON array, such as a comment; remove all that stands before the [ and after the ]")
)

// read judges the format by the content, because a pipe has no name.
func read(file *table.File, options Options, emit emit) error {
	text := file.Text
	if text == nil {
		return readRows(file, options, emit)
	}
	var start bytes.Buffer
	readJSON, err := jsonFormat(io.TeeReader(io.LimitReader(text, maxStart), &start))
	file.Text = io.MultiReader(&start, text)
	switch {
	case err != nil:
		return err
	case readJSON == nil:
		return readRows(file, options, emit)
	case options.Defaults != notice.Notice{AlreadyTold: options.Defaults.AlreadyTold} || len(options.Headings) > 0 || options.File.DateOrder != "":
		return errOptions
	}
	return readJSON(file.Text, options.Defaults.AlreadyTold, emit)
}

// jsonFormat returns the reader of the JSON with which the text starts, or nil for what is then taken for CSV.
// It looks past lines that are neither, which are a table's title or the bad first lines of JSON Lines.
func jsonFormat(text io.Reader) (func(text io.Reader, told bool, emit emit) error, error) {
	lines := bufio.NewReader(text)
	for filled := 0; filled <= table.MaxTitleLines; {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("read the start of the file: %w", err)
		}
		switch line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); {
		case filled == 0 && arrayStart.MatchString(line):
			return readArray, nil
		case line == "[":
			return nil, errAboveArray
		case filled == 0 && line == "{":
			return nil, errPretty
		case strings.HasPrefix(line, "{"):
			return readLines, nil
		case err != nil, mayBeHeader(line):
			return nil, nil //nolint:nilerr // It is the end of the input.
		case line != "":
			filled++
		}
	}
	return nil, nil
}

// mayBeHeader reports whether the line has a heading id. That shows a table at once, without waiting for more lines from a slow pipe.
func mayBeHeader(line string) bool {
	for heading := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",;\t|", r) }) {
		if table.Name(heading) == "id" {
			return true
		}
	}
	return false
}
