package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

var errUncalculated = errors.New("a formula has no saved result; open the workbook in a spreadsheet and save it, or write values instead")

// checkArchive reads the cells' XML through once, because the library takes a broken sheet for a short one, and a formula with no result for an empty cell.
func checkArchive(packed []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	var size uint64
	for _, part := range archive.File {
		if size += min(part.UncompressedSize64, maxUnpacked+1); size > maxUnpacked {
			return errTooLarge
		}
	}
	for _, part := range archive.File {
		name := strings.ToLower(part.Name)
		if strings.HasSuffix(name, ".xml") && (strings.Contains(name, "worksheets") || strings.Contains(name, "sharedstrings")) {
			if err := checkXML(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkXML(part *zip.File) error {
	text, err := part.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	var cell storedCell
	for decoder := xml.NewDecoder(text); err == nil; {
		var token xml.Token
		if token, err = decoder.Token(); cell.endsUncalculated(token) {
			return fmt.Errorf("cell %s: %w", cell.place, errUncalculated)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// storedCell follows the tokens of one cell.
type storedCell struct {
	place, kind, within   string
	hasFormula, hasResult bool
}

func (c *storedCell) endsUncalculated(token xml.Token) bool {
	switch token := token.(type) {
	case xml.StartElement:
		if token.Name.Local == "c" {
			*c = storedCell{place: attribute(token, "r"), kind: attribute(token, "t")}
		}
		c.within = token.Name.Local
		c.hasFormula = c.hasFormula || c.within == "f"
		// Only a text can be an empty result.
		c.hasResult = c.hasResult || c.within == "is" || c.within == "v" && c.kind == "str"
	case xml.CharData:
		c.hasResult = c.hasResult || c.within == "v"
	case xml.EndElement:
		c.within = ""
		return token.Name.Local == "c" && c.hasFormula && !c.hasResult
	}
	return false
}

func attribute(element xml.StartElement, name string) string {
	for _, one := range element.Attr {
		if one.Name.Local == name {
			return one.Value
		}
	}
	return ""
}
