package notice

import (
	"regexp"
	"strings"

	"golang.org/x/text/language"
)

// A template's name is part of a file's name, so it holds neither a dot nor a slash.
var templatePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// normalizeWording checks that the notice has either a text or a template.
func (n *Notice) normalizeWording() (err error) {
	// A trimmed value would keep its padding in memory.
	n.Template = strings.Clone(strings.TrimSpace(n.Template))
	if n.Data, err = n.Data.normalize(); err != nil {
		return err
	}
	if n.Locale, err = readLocale(n.Locale); err != nil {
		return err
	}
	switch {
	case n.Template == "" && n.Data != "" && n.Data != "{}":
		return &FieldError{"data", "needs a template to fill in; a text is sent as it is"}
	case n.Template == "":
		if problem := textProblem(n.Text); problem != "" {
			return &FieldError{"text", problem}
		}
		n.Data = ""
	case strings.TrimSpace(n.Text) != "":
		return &FieldError{"template", "takes the place of text; give only one of them"}
	case !templatePattern.MatchString(n.Template):
		return &FieldError{"template", "must be 1 to 64 of A-Z a-z 0-9 _ -, such as shipped for the file shipped.liquid"}
	default:
		n.Text = ""
	}
	return nil
}

const maxLocaleLength = 35

// localePattern also takes what a Unix locale adds after the tag, as in fr_CA.UTF-8.
var localePattern = regexp.MustCompile(`^([A-Za-z]{2,3}(?:[_-][A-Za-z0-9]{1,8})*)(?:[.@][A-Za-z0-9@-]{1,20})?$`)

// readLocale writes a tag in its usual form: fr_ca is fr-CA.
func readLocale(typed string) (string, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return "", nil
	}
	if parts := localePattern.FindStringSubmatch(typed); parts != nil && len(parts[1]) <= maxLocaleLength {
		if tag, err := language.Raw.Parse(parts[1]); err == nil && localePattern.MatchString(tag.String()) {
			return tag.String(), nil
		}
	}
	return "", &FieldError{"locale", "must be one BCP 47 language tag, such as fr or fr-CA"}
}
