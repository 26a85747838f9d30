package table_test

import (
	"archive/zip"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sendonce/sendonce/internal/table"
)

func saved(t *testing.T, book *excelize.File) string {
	t.Helper()
	packed, err := book.WriteToBuffer()
	require.NoError(t, err)
	return packed.String()
}

func TestAWorkbooksCellsSayTheirValueHoweverTheyLook(t *testing.T) {
	t.Parallel()
	cells := []struct {
		stored string
		style  excelize.Style
		want   string
	}{
		{"12025550142", excelize.Style{NumFmt: 11}, "12025550142"},
		{"1.23456789012345E14", excelize.Style{NumFmt: 49}, "123456789012345"},
		{"9400111899223197428", excelize.Style{}, "9400111899223197428"},
		{"9.40011189922319E+21", excelize.Style{NumFmt: 1}, "9.40011189922319E+21"},
		{"1042", excelize.Style{NumFmt: 4}, "1042"},
		{"1042", excelize.Style{CustomNumFmt: new(`[Red]0 "days"`)}, "1042"},
		{"43", excelize.Style{CustomNumFmt: new("0000")}, "0043"},
		{"46082", excelize.Style{NumFmt: 14}, "2026-03-01"},
		{"46082.6875", excelize.Style{NumFmt: 15}, "2026-03-01 16:30:00"},
		{"46082.1875", excelize.Style{CustomNumFmt: new("[$-409]dd/mm/yy h:mm AM/PM;@")}, "2026-03-01 04:30:00"},
		{"0.1875", excelize.Style{CustomNumFmt: new("hh:mm")}, "04:30"},
		{"soon", excelize.Style{NumFmt: 14}, "soon"},
		{"1234567890123456", excelize.Style{NumFmt: 1}, "1234567890123456"},
	}
	book := excelize.NewFile()
	require.NoError(t, book.SetCellStr("Sheet1", "A1", "Shipments"))
	require.NoError(t, book.SetSheetRow("Sheet1", "B3", &[]string{"Phone", "Note"}))
	require.NoError(t, book.SetCellStr("Sheet1", "F4", "a note in the margin"))
	for i, cell := range cells {
		place := "B" + strconv.Itoa(4+2*i)
		style, err := book.NewStyle(&cell.style)
		require.NoError(t, err)
		require.NoError(t, book.SetCellDefault("Sheet1", place, cell.stored))
		require.NoError(t, book.SetCellStyle("Sheet1", place, place, style))
	}
	columns, rows := read(t, saved(t, book))
	require.Equal(t, []string{"", "phone", "note"}, columns)
	require.Len(t, rows, len(cells))
	for i, cell := range cells {
		require.Equal(t, table.Row{Line: 4 + 2*i, Cells: []string{"", cell.want, ""}}, rows[i])
	}

	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	_, rows = read(t, saved(t, book))
	require.Equal(t, "2030-03-02", rows[7].Cells[1])
}

func TestOneSheetIsReadAndNoneIsGuessed(t *testing.T) {
	t.Parallel()
	book := excelize.NewFile()
	_, err := open(t, strings.NewReader(saved(t, book)), table.Options{})
	require.ErrorContains(t, err, "is empty")
	for _, name := range []string{"Monday", "Tuesday"} {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetCol(name, "A1", &[]string{"Phone", name}))
	}
	for sheet, cause := range map[string]string{"": `--sheet: "Monday", "Tuesday"`, "Friday": `no sheet "Friday"`} {
		_, err := open(t, strings.NewReader(saved(t, book)), table.Options{Sheet: sheet})
		require.ErrorContains(t, err, cause)
	}
	require.NoError(t, book.SetSheetVisible("Monday", false))
	for sheet, want := range map[string]string{"": "Tuesday", "monday": "Monday"} {
		_, rows := readWith(t, saved(t, book), table.Options{Sheet: sheet})
		require.Equal(t, []string{want}, rows[0].Cells)
	}
}

func TestABrokenOrHugeWorkbookIsRefusedWhole(t *testing.T) {
	t.Parallel()
	const cutShort = `<worksheet><sheetData><row><c t="str"><v>phone</v></c></row><row><c>`
	for cause, size := range map[string]uint64{"unexpected EOF": uint64(len(cutShort)), "512 MiB": 513 << 20} {
		var packed strings.Builder
		archive := zip.NewWriter(&packed)
		part, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", CompressedSize64: uint64(len(cutShort)), UncompressedSize64: size})
		require.NoError(t, err)
		_, err = io.WriteString(part, cutShort)
		require.NoError(t, err)
		require.NoError(t, archive.Close())
		_, err = open(t, strings.NewReader(packed.String()), table.Options{})
		require.ErrorContains(t, err, cause)
	}
}

func TestAFormulaCountsByItsSavedResultAndMustHaveOne(t *testing.T) {
	t.Parallel()
	withCell := func(cell string) string {
		book := excelize.NewFile()
		book.Sheet.Clear()
		book.Pkg.Store("xl/worksheets/sheet1.xml", []byte(`<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
			<row r="1"><c r="A1" t="str"><v>phone</v></c><c r="B1" t="str"><v>note</v></c></row>
			<row r="2"><c r="A2" t="str"><v>+12025550142</v></c>`+cell+`</row></sheetData></worksheet>`))
		return saved(t, book)
	}
	for cell, want := range map[string]string{
		`<c r="B2"><f>1+1</f><v>2</v></c>`: "2", `<c r="B2" t="str"><f>""</f><v/></c>`: "", `<c r="B2"><v/></c>`: "",
		`<c r="B2" t="inlineStr"><f>"a"</f><is><t>a</t></is></c>`: "a",
	} {
		_, rows := read(t, withCell(cell))
		require.Equal(t, []string{"+12025550142", want}, rows[0].Cells, cell)
	}
	for _, cell := range []string{`<c r="B2"><f>1+1</f><v></v></c>`, `<c r="B2" t="str"><f>1+1</f></c>`, `<c r="B2"> <f t="shared" si="0"/> <v/> </c>`} {
		_, err := open(t, strings.NewReader(withCell(cell)), table.Options{})
		require.ErrorContains(t, err, "cell B2: a formula has no saved result", cell)
	}
}

func TestAWorkbookTooLargeForMemoryReadsTheSame(t *testing.T) {
	t.Parallel()
	note := func(n int) string { return strconv.Itoa(n) + strings.Repeat(" Päckchen & <Co>", 100) }
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"Phone", "Note"}))
	for n := range 800 {
		require.NoError(t, book.SetSheetRow("Sheet1", "A"+strconv.Itoa(n+2), &[]string{"+12025550142", note(n)}))
	}
	_, rows := read(t, saved(t, book))
	require.Len(t, rows, 800)
	for n, row := range rows {
		require.Equal(t, []string{"+12025550142", note(n)}, row.Cells)
	}
}
