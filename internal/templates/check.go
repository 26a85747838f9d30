package templates

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/sendonce/sendonce/internal/names"
)

// Report is what Check found. Its sentences name files, and hold nothing of any notice.
type Report struct {
	// Files counts the templates, broken ones too.
	Files int
	// Broken has a sentence for each template or folder that cannot be used, with the cause.
	Broken []string
	// Doubts are about files that are never used, and notices that would find none.
	Doubts []string
	// Version differs from an earlier report's if anything changed between them. That includes a change which a notice
	// met and which has been undone since, such as a file that was empty while it was being copied.
	Version uint64
}

// Check reads and parses every template. Brands are those of the settings, if they are known.
// The error is for a folder that cannot be read at all.
func (s *Set) Check(brands []string) (report Report, _ error) {
	defer func() { report.Version = s.listings.changes.Load() + s.parsed.changes.Load() }()
	top, err := s.list(".")
	if err != nil {
		return report, fmt.Errorf("%w (%s)", err, s.dir)
	}
	checkFolder := func(l listing) {
		for _, file := range slices.Sorted(maps.Values(l.files)) {
			p, _ := purposeOf(path.Base(file))
			report.Files++
			if _, err := s.read(file, p.part); err != nil {
				report.Broken = append(report.Broken, err.Error())
			}
			mail, text := purpose{p.name, p.locale, MailPart}, purpose{p.name, p.locale, TextPart}
			if p.part == HTMLPart && l.files[mail]+l.files[text]+top.files[mail]+top.files[text] == "" {
				report.doubt(file + " is never used: there is no plain mail or text of that name and locale")
			}
			if fallback := (purpose{name: p.name}); l.files[fallback] == "" && top.files[fallback] == "" {
				report.doubt("there is no " + p.name + extension + " for the texts that no other file serves")
			}
		}
		for _, file := range l.misnamed {
			report.doubt(file + " is never used: its name is not like shipped.liquid, shipped.fr-CA.liquid, shipped.fr.email.liquid or shipped.email.html.liquid, or means the same as another's")
		}
	}
	checkFolder(top)
	for _, brand := range slices.Sorted(maps.Keys(top.folders)) {
		l, err := s.list(top.folders[brand])
		if err != nil {
			report.Broken = append(report.Broken, err.Error())
		}
		if len(l.files) > 0 && len(brands) > 0 && brand != names.Default && !slices.Contains(brands, brand) {
			report.doubt("the folder " + top.folders[brand] + " is never used: no brand has that name")
		}
		checkFolder(l)
	}
	if report.Files == 0 {
		report.doubt("the folder holds no template")
	}
	return report, nil
}

func (r *Report) doubt(sentence string) {
	if !slices.Contains(r.Doubts, sentence) {
		r.Doubts = append(r.Doubts, sentence)
	}
}
