package notice

import (
	"regexp"
	"strings"
)

// A template's name is part of a file's name, so it holds neither a dot nor a slash.
var templatePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// normalizeWording checks that the notice has either a text or a template.
func (n *Notice) normalizeWording() (err error) {
	// Without the clone, the trimmed name would keep the whole input in memory.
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

// localeParts finds a tag's language, script, region and the rest.
var localeParts = regexp.MustCompile(`^([a-z]+)(-[a-z]{4}\b)?(-[a-z]{2}\b)?(.*)$`)

// readLocale writes a tag in its usual form: fr_ca is fr-CA. Like the SQL function it checks only the shape,
// because a tag with no template of its own falls back to another, so refusing it would lose a text needlessly.
func readLocale(typed string) (string, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return "", nil
	}
	tag := localePattern.FindStringSubmatch(typed)
	if tag == nil || len(tag[1]) > maxLocaleLength {
		return "", &FieldError{"locale", "must be one BCP 47 language tag, such as fr or fr-CA"}
	}
	parts := localeParts.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(tag[1], "_", "-")))
	language, script, region, rest := parts[1], parts[2], parts[3], parts[4]
	if script != "" {
		script = strings.ToUpper(script[:2]) + script[2:]
	}
	return language + script + strings.ToUpper(region) + rest, nil
}
