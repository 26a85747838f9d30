package compat_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Another test keeps docs/openapi.json equal to what the handlers serve.
func TestTheOpenAPIDocumentOnlyGrows(t *testing.T) {
	facts := flatten("", read(t, "docs/openapi.json"))
	for _, promise := range without(recorded(t, "openapi.txt"), facts) {
		if requiredStillHolds(promise, facts) {
			facts = append(facts, promise)
		}
	}
	requireOnlyGrown(t, "openapi.txt", facts)
}

func TestARequestMayRequireLessAndAnAnswerMayPromiseMore(t *testing.T) {
	const schema, was = "/components/schemas/Part/required ", `["id","to"]`
	for place, holds := range map[string]map[string]bool{
		"requestBody": {`["id"]`: true, `["id","to","text"]`: false},
		"responses":   {`["id"]`: false, `["id","to","text"]`: true},
	} {
		for now, want := range holds {
			require.Equal(t, want, requiredStillHolds(schema+was, []string{
				"/paths//v1/post/" + place + `/$ref "#/components/schemas/Whole"`,
				`/components/schemas/Whole/properties/part/$ref "#/components/schemas/Part"`, schema + now,
			}), "%s in %s", now, place)
		}
	}
}

var requiredFact = regexp.MustCompile(`^/components/schemas/(\w+)/required \["(.*)"\]$`)

// requiredStillHolds lets a request require fewer fields than was promised, and an answer hold more.
func requiredStillHolds(promise string, facts []string) bool {
	was := requiredFact.FindStringSubmatch(promise)
	if was == nil {
		return false
	}
	schema, before := was[1], strings.Split(was[2], `","`)
	var after []string
	for _, fact := range facts {
		if now := requiredFact.FindStringSubmatch(fact); now != nil && now[1] == schema {
			after = strings.Split(now[2], `","`)
		}
	}
	refusesOldRequests := usedIn("/requestBody/", schema, facts) && len(without(after, before)) > 0
	answersLess := usedIn("/responses/", schema, facts) && len(without(before, after)) > 0
	return !refusesOldRequests && !answersLess
}

// usedIn reports whether that part of some route refers to the schema, also through other schemas.
func usedIn(part, schema string, facts []string) bool {
	return slices.ContainsFunc(facts, func(fact string) bool {
		if !strings.HasSuffix(fact, `"#/components/schemas/`+schema+`"`) {
			return false
		}
		path, inSchema := strings.CutPrefix(fact, "/components/schemas/")
		if outer, _, _ := strings.Cut(path, "/"); inSchema {
			return outer != schema && usedIn(part, outer, facts)
		}
		return strings.Contains(path, part)
	})
}

// flatten gives each value a line with its path, leaving out the prose. An enum may grow.
// A list of required fields is one fact.
func flatten(path string, value json.RawMessage) (facts []string) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	var named struct{ Name string }
	switch key := filepath.Base(path); {
	case path == "/info" || (!strings.HasSuffix(filepath.Dir(path), "properties") && prose.MatchString(key)):
	case json.Unmarshal(value, &object) == nil && len(object) > 0:
		for name, member := range object {
			facts = append(facts, flatten(path+"/"+name, member)...)
		}
	case key != "required" && json.Unmarshal(value, &list) == nil && len(list) > 0:
		for _, item := range list {
			named.Name = ""
			_ = json.Unmarshal(item, &named) // Only parameters have a name.
			facts = append(facts, flatten(path+"/["+named.Name+"]", item)...)
		}
	default:
		facts = []string{path + " " + strings.Join(strings.Fields(string(value)), "")}
	}
	return facts
}

var prose = regexp.MustCompile(`^(description|summary|title|examples?)$`)
