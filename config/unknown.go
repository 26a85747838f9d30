package config

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// prefix starts the variables that only sendonce uses. A shop's own program may have names close to the others, such as TWILIO_FROM.
const prefix = "SENDONCE_"

// Unknown lists, in order, the SENDONCE_ names in environ that are not settings, and that the file does not read.
// They deserve a warning. Load refuses those that are nearly a setting's.
func Unknown(environ []string) []string {
	return slices.DeleteFunc(unread(parseEnviron(environ)), func(name string) bool { return !strings.HasPrefix(strings.ToUpper(name), prefix) })
}

// unread lists, in order, the names that are neither settings nor read by the file.
func unread(env map[string]string) []string {
	var read []string
	for _, s := range allSettings() {
		if read = append(read, s.name); s.secret {
			read = append(read, s.name+fileSuffix)
		}
	}
	text, _ := readBounded(strings.Trim(env["SENDONCE_CONFIG"], `"'`)) // Load reports a file that cannot be read.
	// Dropping the zero bytes lets the pattern find a ${NAME} in a UTF-16 file too.
	for _, reference := range referencePattern.FindAllSubmatch(bytes.ReplaceAll(text, []byte{0}, nil), -1) {
		read = append(read, string(reference[1]), string(reference[1])+fileSuffix)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool { return slices.Contains(read, name) })
}

func allSettings() (settings []setting) {
	for _, section := range new(Config).sections() {
		settings = append(settings, section.settings...)
	}
	return settings
}

// misspelt names the variables that were meant as settings. To ignore one could, say, let staging text real customers.
func misspelt(env map[string]string) (mistakes []string) {
	settings := allSettings()
	for _, name := range unread(env) {
		if env[name] == "" {
			continue
		}
		mistake, fewest := "", 0
		for _, s := range settings {
			allowed := allowedSlips(s.name, env[s.name] != "" || s.secret && isSet(env, s.name))
			for _, meant := range []string{s.name, s.name + fileSuffix} {
				count := slips(letters(name), letters(meant), allowed)
				if count > allowed || mistake != "" && count >= fewest {
					continue
				}
				mistake, fewest = name+" is not a setting, but is nearly "+meant+"; correct it or unset it", count
				if meant != s.name && !s.secret {
					mistake = name + " is not a setting: only a secret can come from a file; set " + s.name + " itself"
				}
			}
		}
		if mistake != "" {
			mistakes = append(mistakes, mistake)
		}
	}
	return mistakes
}

// allowedSlips is how many typos a name may have and still count as a misspelling of the setting. If it is negative, no name does.
func allowedSlips(setting string, set bool) int {
	own, ours := strings.CutPrefix(setting, prefix)
	switch {
	case !ours && set:
		return -1
	case ours && len(own) > len("RATE"): // In a shorter name, two typos could spell another word.
		return 2
	}
	return 1
}

// letters normalizes a name, so that case, separators and COUNTRY for COUNTRIES do not count as typos.
func letters(name string) string { return plain.Replace(strings.ToUpper(name)) }

var plain = strings.NewReplacer("_", "", "-", "", ".", "", " ", "", "IES", "Y")

// slips counts the letters that must be added, dropped, changed or swapped to make a into b. It gives up once past limit.
func slips(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a) + len(b)
	case limit <= 0:
		return 1
	}
	rest := min(slips(a[1:], b, limit-1), slips(a, b[1:], limit-1), slips(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, slips(a[2:], b[2:], limit-1))
	}
	return 1 + rest
}
