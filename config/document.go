package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxMerges bounds the work of merge keys, which may name each other in a circle.
const maxMerges = 1000

// document walks the file's YAML nodes, and collects the mistakes. It reads every scalar
// as the text that was written, so +12025550100 is no number and NO is not false.
type document struct {
	env map[string]string
	// referenced holds the environment's names that the file reads.
	referenced map[string]bool
	merges     int
	mistakes   []mistake
}

type mistake struct {
	line int
	text string
}

// entry is a key with its value.
type entry struct {
	key string
	// path is like routes.main.from.
	path  string
	line  int
	value *yaml.Node
}

func (d *document) refuse(at entry, problem string) {
	d.mistakes = append(d.mistakes, mistake{at.line, cmp.Or(at.path, "the file") + " " + problem})
}

// report returns the mistakes in the order of their lines.
func (d *document) report() (lines []string) {
	slices.SortStableFunc(d.mistakes, func(a, b mistake) int { return a.line - b.line })
	for _, m := range d.mistakes {
		lines = append(lines, fmt.Sprintf("SENDONCE_CONFIG line %d: %s", m.line, m.text))
	}
	return lines
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func followAlias(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

var plainKey = regexp.MustCompile(`^[\pL\d ._@-]{1,64}$`)

// entries returns a mapping's entries, with those of its merge keys (<<) that it does not override.
func (d *document) entries(of entry) []entry {
	if isNull(of.value) {
		return nil
	}
	if of.value.Kind != yaml.MappingNode {
		d.refuse(of, "must hold keys with values, each like key: value")
		return nil
	}
	var own, merged []entry
	for pair := range slices.Chunk(of.value.Content, 2) {
		key, value := pair[0], followAlias(pair[1])
		e := entry{key: strings.ToLower(trim(key.Value)), line: key.Line, value: value}
		e.path = strings.TrimPrefix(of.path+"."+e.key, ".")
		here := entry{path: of.path, line: key.Line}
		switch i := indexOf(own, e.key); {
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.merge(here, value)...)
		// A missing space or a stray comma turns a piece of a secret into a key, so the error does not quote such a key.
		case key.Kind != yaml.ScalarNode || !plainKey.MatchString(e.key) || of.value.Style == yaml.FlowStyle && isNull(value):
			d.refuse(here, fmt.Sprintf("has, at column %d, something that is not a plain key with a value; "+
				"put a space after each colon, and quotes around a value that holds a comma", key.Column))
		case i >= 0:
			d.refuse(e, fmt.Sprintf("is given twice; the first is on line %d", own[i].line))
		default:
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if indexOf(own, e.key) < 0 {
			own = append(own, e)
		}
	}
	return own
}

func (d *document) merge(into entry, value *yaml.Node) (merged []entry) {
	for _, into.value = range items(value) {
		if d.merges++; d.merges == maxMerges {
			d.refuse(into, "has a merge key (<<) that leads back to itself, or is one too many")
		}
		if d.merges < maxMerges {
			merged = append(merged, d.entries(into)...)
		}
	}
	return merged
}

// items returns a list's items. Anything else is a list of one.
func items(node *yaml.Node) (list []*yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		list = append(list, followAlias(item))
	}
	return list
}

func indexOf(entries []entry, key string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.key == key })
}

// field is a key that a mapping may have.
type field struct {
	key      string
	required bool
	// list lets the value be a YAML list, which read gets with commas between.
	list bool
	read func(value string) error
}

// fields reads each entry as the field of its key.
func (d *document) fields(of entry, entries []entry, fields []field) {
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.key)
		if i := indexOf(entries, f.key); i >= 0 {
			d.read(entries[i], f)
		} else if f.required {
			d.refuse(of, "needs the key "+f.key)
		}
	}
	for _, e := range entries {
		if !slices.Contains(keys, e.key) {
			d.refuse(e, "is not a key here; the keys are "+strings.Join(keys, ", "))
		}
	}
}

// read refuses an empty value, so that a list that was left blank never comes to mean all.
func (d *document) read(e entry, f field) {
	nodes := []*yaml.Node{e.value}
	if f.list {
		nodes = items(e.value)
	}
	var values []string
	for _, node := range nodes {
		value, err := d.text(node)
		if err != nil {
			d.refuse(e, err.Error())
			return
		}
		values = append(values, value)
	}
	if value := strings.Join(values, ","); !given(value) {
		d.refuse(e, "is empty")
	} else if err := f.read(value); err != nil {
		d.refuse(e, err.Error())
	}
}

var referencePattern = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

// text returns a scalar with each ${NAME} replaced. What the environment gives is never parsed or replaced again.
func (d *document) text(node *yaml.Node) (string, error) {
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", errors.New("must be plain text, not a list or a mapping; put it in quotes if it starts with [ or {")
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		return "", errors.New("starts with !, which YAML reads as a tag; put it in quotes")
	case isNull(node):
		return "", nil
	case strings.Contains(referencePattern.ReplaceAllString(node.Value, ""), "${"):
		return "", errors.New("has a ${ that does not start a ${NAME}; there are no defaults, and a value that holds ${ must come from the environment")
	}
	// A $NAME without braces is not replaced. Taken as text, it would be a secret that anyone who reads the file knows.
	if name, bare := strings.CutPrefix(node.Value, "$"); bare && isSet(d.env, name) {
		return "", errors.New("names a variable without braces; write it like ${NAME}")
	}
	var unset []string
	var unreadable error
	value := referencePattern.ReplaceAllStringFunc(node.Value, func(reference string) string {
		name := reference[len("${") : len(reference)-len("}")]
		d.referenced[name] = true
		secret, err := secretOf(d.env, name)
		if err != nil {
			unreadable = fmt.Errorf("reads %s, but %s %w", reference, name, err)
		} else if !given(secret) {
			unset = append(unset, reference)
		}
		return secret
	})
	if unreadable != nil {
		return "", unreadable
	}
	if len(unset) > 0 {
		return "", errors.New("reads " + strings.Join(unset, " and ") + ", which is unset or empty")
	}
	return trim(value), nil
}
