package templates

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/osteele/liquid/values"
)

// maxDataBytes is more than any door takes.
const maxDataBytes = 64 << 10

// scalar wraps a variable's or a member's string or number, to give it a correct .size.
// The library's own .size counts a string's bytes, and fails on a long number.
type scalar struct {
	values.Value
	characters int
}

func (s scalar) PropertyValue(name values.Value) values.Value {
	if name.Interface() == "size" {
		return values.ValueOf(s.characters)
	}
	return values.ValueOf(nil)
}

// named prepares a value to be a variable or an object's member.
func named(value any) any {
	if text, printable := spell(value); printable {
		return scalar{values.ValueOf(value), utf8.RuneCountInString(text)}
	}
	return value
}

// readData returns a template's variables. A number stays a json.Number, which prints as it was written, unless it is an int.
func readData(data string) (map[string]any, error) {
	var variables map[string]any
	decoder := json.NewDecoder(strings.NewReader(data))
	decoder.UseNumber()
	switch {
	case len(data) > maxDataBytes:
		return nil, dataLack("the data takes more than 64 KiB")
	case strings.TrimSpace(data) != "" && (decoder.Decode(&variables) != nil || decoder.More()):
		return nil, dataLack("the data is not a JSON object")
	case variables == nil:
		return map[string]any{}, nil
	}
	bind(variables)
	return variables, nil
}

func bind(value any) any {
	switch value := value.(type) {
	case json.Number:
		return number(string(value))
	case string:
		if isBlank(value) {
			return nil
		}
	case []any:
		for i, item := range value {
			value[i] = bind(item)
		}
	case map[string]any:
		for name, item := range value {
			if value[name] = named(bind(item)); value[name] == nil && item != nil {
				// A blank string is nil in a test, in a filter and in print, but it has a size.
				value[name] = scalar{values.ValueOf(nil), 0}
			}
		}
	}
	return value
}

func number(digits string) any {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return json.Number(digits)
}

func isBlank(value any) bool {
	switch value := value.(type) {
	case string:
		return !strings.ContainsFunc(value, isVisible)
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil
}

func isTrue(value any) bool { return value != nil && value != false }

// isVisible is false for a zero-width space or a byte order mark too, which come with pasted values.
func isVisible(r rune) bool { return !unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Cc) }

// spell returns a value as it is printed. Nil, a list and an object cannot be.
func spell(value any) (text string, printable bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number, int, bool:
		return fmt.Sprint(value), true
	case float64:
		return withPoint(strconv.FormatFloat(value, 'f', -1, 64)), true
	}
	return "", false
}

// weight is about the bytes that a filter handles for a value. What lies inside an item is at most compared, and counts less.
func weight(value any) (sum int) {
	switch value := values.ValueOf(value).Interface().(type) {
	case map[string]any:
		for _, member := range value {
			sum += itemCost + weight(member)/8
		}
	case []any:
		for i := 0; i < len(value) && sum <= budget; i++ {
			text, _ := value[i].(string)
			sum += itemCost + max(len(text), weight(value[i])/8)
		}
	case string:
		return len(value)
	}
	return sum
}
