package noticefile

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
	err = Batches(t.Context(), input, Options{}, func(lines []Entry) error {
		require.LessOrEqual(t, len(lines), MaxBatch)
		for _, l := range lines {
			read := l.Notice.ID + " " + l.Notice.Text
			if l.Refusal != nil {
				read = l.Refusal.Error()
			}
			seen = append(seen, fmt.Sprint(l.Line, " ", read))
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

func TestWhatIsNoFileOfNoticesIsNamedOnce(t *testing.T) {
	t.Parallel()
	for file, cause := range map[string]string{
		"{\n  \"id\": \"a\"\n}": "is a pretty-printed", "PK\x03\x04\x14": "no Excel workbook", "": "is empty", "\ufeff\r\n": "is empty",
		"id,to,text,Date\n": "--column occurred_at=date", "id,to,text,Ship Date,Dispatched On\n": "--column occurred_at=ship_date",
		"a,+12025550142,Hi\n": "no header such as id,to,text", "i\x00d\x00,\x00t\x00o\x00": "not UTF-8",
		"Title\norder,to,text\n": "no column id", "id,Mobile Phone,email,text\n": "--column to=mobile_phone",
		"id,to,name\n": "no column text and no column template", "id,to,text,E-mail,email\n": "two columns named email",
		"id,to,text,send_afer\n": "line 1 has a column send_afer, which is not send_after",
		"// Exported today\n[\n" + line("a") + ",\n" + line("b") + "\n]": "text above its JSON array",
	} {
		seen, err := collect(t, strings.NewReader(file))
		require.ErrorContains(t, err, cause)
		require.Empty(t, seen)
	}
	for _, empty := range []string{"[]", "[ \n]\n", "id,to,text\r\n"} {
		seen, err := collect(t, strings.NewReader(empty))
		require.NoError(t, err, empty)
		require.Empty(t, seen)
	}
}

func TestAJSONArray(t *testing.T) {
	t.Parallel()
	pretty := "\ufeff\r\n[\r\n" + strings.ReplaceAll(line("a"), ",", ",\r\n") + ",\r\n7, " + line("b")
	for end, cause := range map[string]string{
		"\r\n]\r\n": "", "": "no closing ]", `,{"id"`: "no closing ]", ",]": "item 4 of the JSON array", "][]": "more follows",
		`,"` + strings.Repeat("x", 3*maxItemBytes): "far longer",
	} {
		seen, err := collect(t, strings.NewReader(pretty+end))
		if cause == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, cause)
		}
		require.Len(t, seen, 3)
		require.Equal(t, []string{"3 a Grüße 📦", "6 b Grüße 📦"}, []string{seen[0], seen[2]})
		require.Contains(t, seen[1], "6 a notice must be a JSON object")
	}
	seen, err := collect(t, strings.NewReader("["+strings.Repeat(line("a")+",", 30_000)+line("b")+"]"))
	require.NoError(t, err)
	require.Len(t, seen, 30_001)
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
