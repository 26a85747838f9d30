package templates

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/sendonce/sendonce/internal/names"
)

const (
	extension      = ".liquid"
	maxSourceBytes = 64 << 10
)

// Part is what a file words.
type Part int

const (
	TextPart Part = iota
	// MailPart is a mail's subject and plain body.
	MailPart
	HTMLPart
)

// purpose is what a file's name says that it is for.
type purpose struct {
	name string
	// locale is empty for the default.
	locale string
	part   Part
}

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// purposeOf reads a name such as shipped.fr-CA.email.liquid, in any case and with the middle parts in either order.
func purposeOf(file string) (p purpose, valid bool) {
	stem, valid := strings.CutSuffix(strings.ToLower(file), extension)
	parts := strings.Split(stem, ".")
	for _, part := range parts[1:] {
		if part == "email" && p.part == TextPart {
			p.part = MailPart
		} else if part == "html" && p.part == MailPart {
			p.part = HTMLPart
		} else if tag, err := language.Parse(part); err == nil && p.locale == "" {
			p.locale = tag.String()
		} else {
			return p, false
		}
	}
	p.name = parts[0]
	return p, valid && namePattern.MatchString(p.name)
}

// listing is one folder's content. Every path that is opened comes from a listing, so nothing in a notice can lead out of the folder.
type listing struct {
	files map[purpose]string
	// folders are by their names in lower case.
	folders map[string]string
	// misnamed holds the files that are meant as templates, but whose name cannot be read or means the same as another file's.
	misnamed []string
}

func (s *Set) list(folder string) (listing, error) {
	l, err := s.listings.get(s.root, folder, func(fs.FileInfo, listing) (listing, error) {
		entries, err := fs.ReadDir(s.root, folder)
		l := listing{files: map[purpose]string{}, folders: map[string]string{}}
		for _, entry := range entries {
			name, lower := path.Join(folder, entry.Name()), strings.ToLower(entry.Name())
			switch p, valid := purposeOf(lower); {
			// Editors and Kubernetes keep files of their own under such names.
			case strings.ContainsAny(lower[:1], ".#_") || strings.HasSuffix(lower, "~"):
			case valid && l.files[p] == "":
				l.files[p] = name
			case strings.Contains(lower, extension):
				l.misnamed = append(l.misnamed, name)
			case s.isFolder(name, entry):
				l.folders[lower] = name
			}
		}
		return l, err
	})
	if err != nil {
		return l, templateLack("the folder %s cannot be read: %v", path.Join("SENDONCE_TEMPLATES", folder), cause(err))
	}
	return l, nil
}

func (s *Set) isFolder(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	// A link that cannot be followed counts, so that its brand waits and takes no other's wording.
	target, err := fs.Stat(s.root, name)
	return err != nil || target.IsDir()
}

// cause leaves the path out of a file's error.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Find returns the file that words that part of the request, as a path within the folder. It is empty if there is none.
func (s *Set) Find(r Request, part Part) (string, error) {
	if s == nil || r.Name == "" {
		return "", nil
	}
	top, err := s.list(".")
	if err != nil {
		return "", err
	}
	var branded listing
	if folder := top.folders[strings.ToLower(cmp.Or(r.Brand, names.Default))]; folder != "" {
		if branded, err = s.list(folder); err != nil {
			return "", err
		}
	}
	search := func(part Part) (purpose, string) {
		for _, l := range []listing{branded, top} {
			for _, locale := range fallbacks(r.Locale) {
				if p := (purpose{strings.ToLower(r.Name), locale, part}); l.files[p] != "" {
					return p, l.files[p]
				}
			}
		}
		return purpose{}, ""
	}
	if part != HTMLPart {
		_, file := search(part)
		return file, nil
	}
	// A reader sees the HTML instead of the plain part, so it must be as specific to the language and the brand.
	p, plain := search(MailPart)
	if plain == "" {
		p, plain = search(TextPart)
	}
	if p.part = HTMLPart; path.Dir(plain) != "." {
		return branded.files[p], nil
	}
	return cmp.Or(branded.files[p], top.files[p]), nil
}

// fallbacks lists the locales that may serve this one, best first, and ends with the default's empty one.
// It follows parents, because the library's matcher would offer another language.
func fallbacks(locale string) (locales []string) {
	tag, err := language.Parse(locale)
	if err != nil {
		// A tag with an unknown part, such as fr-ZY, still names its language.
		if cut := strings.LastIndexAny(locale, "-_"); cut > 0 {
			return fallbacks(locale[:cut])
		}
		return []string{""}
	}
	base, script, region := tag.Raw()
	plain, _ := language.Compose(base, script, region) // The parts are those of a valid tag.
	locales = append(locales, tag.String())
	if usual, err := language.Compose(base, region); err == nil && region != (language.Region{}) {
		// zh-Hant-TW is served by zh-TW, which says the same.
		if implied, _ := usual.Script(); implied == script {
			locales = append(locales, plain.String(), usual.String())
		}
	}
	for ; !plain.IsRoot(); plain = plain.Parent() {
		if own, _, _ := plain.Raw(); own == base {
			locales = append(locales, plain.String())
		}
	}
	return append(slices.Compact(locales), "")
}

// read returns a file's template, and parses it only if it has changed.
func (s *Set) read(file string, part Part) (*template, error) {
	t, err := s.parsed.get(s.root, file, func(info fs.FileInfo, last *template) (*template, error) {
		if !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
			return nil, errors.New("it must be a file of at most 64 KiB")
		}
		source, err := fs.ReadFile(s.root, file)
		if err != nil || last != nil && last.source == string(source) {
			return last, err
		}
		return parse(file, string(source), part), nil
	})
	switch {
	case err != nil:
		return nil, templateLack("the template %s cannot be read: %v", file, cause(err))
	case t.fault != nil:
		return nil, t.fault
	}
	return t, nil
}
