package table_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sendonce/sendonce/internal/table"
)

func hasPhone(names []string) bool { return slices.Contains(names, "phone") }

func open(t *testing.T, input io.Reader, options table.Options) (*table.Reader, error) {
	t.Helper()
	file, err := table.Open(input, options)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	return file.Rows(hasPhone)
}

func read(t *testing.T, file string) (columns []string, rows []table.Row) {
	t.Helper()
	return readWith(t, file, table.Options{})
}

func readWith(t *testing.T, file string, options table.Options) (columns []string, rows []table.Row) {
	t.Helper()
	reader, err := open(t, iotest.OneByteReader(strings.NewReader(file)), options)
	require.NoError(t, err)
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return reader.Columns, rows
		}
		require.NoError(t, err)
		rows = append(rows, row)
	}
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const header, body = "phone,first_name,note\n", "+12025550142,Zoë,\"a; b\n\n\"\"c\"\"\"\n0012,,x\n"
	const clean = header + body
	tabs := strings.ReplaceAll(clean, ",", "\t")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"clean": clean, "tabs": tabs, "UTF-16": utf16, "no last newline": strings.TrimSpace(clean),
		"semicolons":      "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"bars":            strings.ReplaceAll(clean, ",", "|"),
		"Windows":         "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x1a",
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"spaces":          strings.ReplaceAll(clean, ",", ", "),
		"headings":        "\" PHONE \",\"First\nName\",Note:,\n" + body,
		"title":           "\"Shipments; today\n,,\n\nBy,someone\n" + clean,
		"empty rows":      header + ",,\n \n" + body + ",,,,\n\n",
		"ruled":           header + "-----,----,NULL\n" + body,
		"header again":    header + "\ufeff" + clean,
		"guarded numbers": strings.NewReplacer("+1", "'+1", "0012", `="0012"`).Replace(clean),
		"split accents":   strings.ReplaceAll(clean, "ë", "e\u0308"),
	} {
		columns, rows := read(t, file)
		require.Equal(t, []string{"phone", "first_name", "note"}, columns, name)
		require.Len(t, rows, 2, name)
		require.Equal(t, []string{"+12025550142", "Zoë", "a; b\n\n\"c\""}, rows[0].Cells, name)
		require.Equal(t, table.Row{Line: rows[0].Line + 3, Cells: []string{"0012", "", "x"}}, rows[1], name)
	}
}

func TestABadRowIsNamedAndTakesNoOtherWithIt(t *testing.T) {
	t.Parallel()
	for bad, cause := range map[string]string{
		`1,"never closed`: "starts with a quote", `1,"Acme" has shipped`: "starts with a quote",
		"1,Hello, Ann": "has 3 cells, and the header has 2", "1," + strings.Repeat("x", 200_000): "64 KiB",
	} {
		_, rows := read(t, "phone,note\n"+bad+"\n2,plain\n3,\"a, b\"\n4,12\" pan\n5\n"+bad)
		require.Len(t, rows, 6, cause)
		require.Equal(t, 2, rows[0].Line)
		require.Contains(t, rows[0].Problem, cause)
		require.Equal(t, `[{3 [2 plain] } {4 [3 a, b] } {5 [4 12" pan] } {6 [5 ] }]`, fmt.Sprint(rows[1:5]), cause)
		require.Contains(t, rows[5].Problem, cause)
	}
}

func TestWithNoHeaderEveryLineIsARow(t *testing.T) {
	t.Parallel()
	columns, rows := read(t, strings.Repeat("+12025550142;stop\n\n", 50))
	require.Nil(t, columns)
	require.Len(t, rows, 50)
	require.Equal(t, table.Row{Line: 99, Cells: []string{"+12025550142", "stop"}}, rows[49])
}

func TestAFileThatCannotBeReadIsNotAnEmptyOne(t *testing.T) {
	t.Parallel()
	for start, cause := range map[string]string{"PK\x03\x04\x14\x00": "is damaged", "\xd0\xcf\x11\xe0": "old .xls", "\x1f\x8b": "unpack it"} {
		_, err := open(t, strings.NewReader(start), table.Options{})
		require.ErrorContains(t, err, cause)
	}

	broken := errors.New("the disk failed")
	reader, err := open(t, io.MultiReader(strings.NewReader("phone\n+1202"), iotest.ErrReader(broken)), table.Options{})
	require.NoError(t, err)
	_, err = reader.Next()
	require.ErrorIs(t, err, broken)
}

func TestDamage(t *testing.T) {
	t.Parallel()
	for _, cell := range []string{"1.20256E+10", "1,20256E+10", "9.4e21", "1E+11", "9400111899223190000000", "#N/A"} {
		require.Contains(t, table.Damage(cell), "spreadsheet", cell)
	}
	for _, cell := range []string{"", "12E45", "1E5", "#1042", "19.90", "9400111899223197428490", "9400100000000000000000"} {
		require.Empty(t, table.Damage(cell), cell)
	}
}

func TestAnEmptyLastColumnDoesNotHideAStraySeparator(t *testing.T) {
	t.Parallel()
	_, rows := read(t, "phone,text,note\n1,Hello,\n2,Hello, Ann,\n3,Hello,,,\n")
	require.Contains(t, rows[1].Problem, "has 4 cells, and the header has 3")
	require.Equal(t, []string{"3", "Hello", ""}, rows[2].Cells)

	// This program ends each row with a separator, but not its header.
	_, rows = read(t, "phone,text,note\n1,Hello,a,\n2,Hello,b,\n3,Hello, Ann,,\n")
	require.Equal(t, []string{"2", "Hello", "b"}, rows[1].Cells)
	require.Contains(t, rows[2].Problem, "put quotes around a cell that holds a comma")
}

func TestANamedEncodingIsRead(t *testing.T) {
	t.Parallel()
	for name, file := range map[string]string{
		"windows-1252": "phone\nZo\xeb", "Latin1": "phone\nZo\xeb", "macintosh": "phone\nZo\x91", "cp850": "phone\nZo\x89",
		"utf-16le": "p\x00h\x00o\x00n\x00e\x00\n\x00Z\x00o\x00\xeb\x00", "shift_jis": "\ufeffphone\nZoë",
	} {
		encoding, err := table.Encoding(name)
		require.NoError(t, err, name)
		_, rows := readWith(t, file, table.Options{Encoding: encoding})
		require.Equal(t, []string{"Zoë"}, rows[0].Cells, name)
	}
	for _, name := range []string{"", "excel", "utf-7"} {
		_, err := table.Encoding(name)
		require.Error(t, err, name)
	}
}

func TestPlaceholders(t *testing.T) {
	t.Parallel()
	for _, cell := range []string{"NULL", `\N`, "n/a", "N/A", "-", "—", "NaN", "0000-00-00 00:00:00"} {
		require.Empty(t, table.Value(cell), cell)
	}
	for _, cell := range []string{"Null", "NA", "Nan", "0", "-1"} {
		require.Equal(t, cell, table.Value(cell))
	}
}
