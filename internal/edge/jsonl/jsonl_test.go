package jsonl

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func line(id string) string { return `{"id":"` + id + `","to":"+12025550142","text":"Grüße 📦"}` }

func collect(t *testing.T, input io.Reader) (seen []string, err error) {
	err = Batches(t.Context(), input, func(lines []Line) error {
		require.LessOrEqual(t, len(lines), MaxBatch)
		for _, l := range lines {
			read := l.Notice.ID + " " + l.Notice.Text
			if l.Refusal != nil {
				read = l.Refusal.Error()
			}
			seen = append(seen, fmt.Sprint(l.Number, " ", read))
		}
		return nil
	})
	return seen, err
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	clean := line("a") + "\n\n" + line("b") + "\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		require.NoError(t, err)
		return encoded
	}
	for name, file := range map[string]string{
		"clean": clean, "CRLF": windows, "no final newline": strings.TrimSpace(clean), "BOM": "\ufeff" + windows,
		"spaces": " " + line("a") + "\t\n \t\n" + line("b") + " \n\n", "joined files": "\ufeff" + line("a") + "\n\ufeff\n\ufeff" + line("b"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		seen, err := collect(t, iotest.OneByteReader(strings.NewReader(file)))
		require.NoError(t, err, name)
		require.Equal(t, []string{"1 a Grüße 📦", "3 b Grüße 📦"}, seen, name)
	}
}

func TestAnotherFormatIsNamedOnce(t *testing.T) {
	t.Parallel()
	for file, cause := range map[string]string{
		"[" + line("a") + "]": "is a JSON array", "\n[\r\n" + line("a") + "\r\n]": "is a JSON array",
		"[" + strings.Repeat(line("a")+",", 5000): "is a JSON array",
		"{\n  \"id\": \"a\"\n}":                   "is pretty-printed", "id,to,text\na,+12025550142,Hi": "is CSV",
		"\ufeff\"ID\";\"To\";\"Text\"\r\n": "is CSV", "order\tphone\ttext\n": "is CSV",
	} {
		seen, err := collect(t, strings.NewReader(file))
		require.ErrorContains(t, err, cause)
		require.Empty(t, seen)
	}
}

func TestABadLineIsNamedAndStopsNoOther(t *testing.T) {
	t.Parallel()
	for bad, cause := range map[string]string{
		line(strings.Repeat("x", 200_000)): "longer than the 32 KiB", strings.Repeat(" ", 40_000) + line("x"): "longer than the 32 KiB",
		"{\"id\":\"x\",\"text\":\"Gr\xfc\xdfe\"}": "save the file as UTF-8", "a,+12025550142,Hi": "looks like CSV",
		line("x") + ",": "no comma", line("x") + "\r" + line("y"): "one notice to a line", `{"id":"x"`: "valid JSON", `{"id":"x"}`: "to: is required",
	} {
		seen, err := collect(t, strings.NewReader(bad+"\n"+line("b")+"\n"+bad))
		require.NoError(t, err)
		require.Len(t, seen, 3)
		require.Regexp(t, "^1 .*"+cause, seen[0])
		require.Equal(t, "2 b Grüße 📦", seen[1])
		require.Regexp(t, "^3 .*"+cause, seen[2])
	}
}

func TestAReadErrorIsNotTheEndOfTheFile(t *testing.T) {
	t.Parallel()
	broken := errors.New("the disk failed")
	seen, err := collect(t, io.MultiReader(strings.NewReader(strings.Repeat(line("a")+"\n", 2500)+`{"id"`), iotest.ErrReader(broken)))
	require.ErrorIs(t, err, broken)
	require.ErrorContains(t, err, "line 2501")
	require.Len(t, seen, 2500)
}
