package templates

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	errNoNumber misuse = "has a value that is not a number"
	errByZero   misuse = "divides by zero"
)

// numeral has no exponent and only so many digits, which bounds the cost of arithmetic.
var numeral = regexp.MustCompile(`^[+-]?\d{1,50}(\.\d{1,50})?$`)

func isNumber(value any) bool {
	switch value.(type) {
	case int, float64, json.Number:
		return true
	}
	return false
}

func decimalOf(value any) (decimal.Decimal, error) {
	text, _ := spell(value)
	if text = strings.TrimSpace(text); !numeral.MatchString(text) {
		return decimal.Decimal{}, errNoNumber
	}
	return decimal.NewFromString(text)
}

// numberOf keeps the point of a decimal that comes out whole, because in Liquid 5.0 / 2 is 2.5 and 5 / 2 is 2.
func numberOf(d decimal.Decimal) any {
	if d.Exponent() < 0 {
		return json.Number(withPoint(d.String()))
	}
	return number(d.String())
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

// addArithmetic replaces the library's filters, which round a long number and take a word for zero.
func addArithmetic(to filterTable) {
	type d = decimal.Decimal
	add := func(name string, least, most int, work func(a, b d) d) {
		to[name] = &filter{apply: func(in any, args []any) (any, error) {
			if len(args) < least || len(args) > most {
				return nil, errArguments
			}
			a, errA := decimalOf(in)
			b, errB := decimalOf(append(args, 0)[0])
			switch {
			case errA != nil || errB != nil:
				return nil, errNoNumber
			case b.IsZero() && (name == "divided_by" || name == "modulo"):
				return nil, errByZero
			}
			return numberOf(work(a, b)), nil
		}}
	}
	add("plus", 1, 1, d.Add)
	add("minus", 1, 1, d.Sub)
	add("times", 1, 1, d.Mul)
	// In Liquid a remainder has the divisor's sign.
	add("modulo", 1, 1, func(a, b d) d { return a.Mod(b).Add(b).Mod(b) })
	add("divided_by", 1, 1, func(a, b d) d {
		if a.Exponent() >= 0 && b.Exponent() >= 0 {
			return a.Div(b).Floor()
		}
		return a.Div(b)
	})
	add("at_least", 1, 1, func(a, b d) d { return decimal.Max(a, b) })
	add("at_most", 1, 1, func(a, b d) d { return decimal.Min(a, b) })
	add("round", 0, 1, func(a, places d) d { return a.Round(int32(min(max(places.IntPart(), -50), -int64(a.Exponent())))) })
	add("abs", 0, 0, func(a, _ d) d { return a.Abs() })
	add("ceil", 0, 0, func(a, _ d) d { return a.Ceil() })
	add("floor", 0, 0, func(a, _ d) d { return a.Floor() })

	to["sum"] = listFilter(func(items, args []any) (any, error) {
		var sum d
		for _, item := range items {
			term, err := decimalOf(memberOf(item, args))
			if err != nil {
				return nil, err
			}
			sum = sum.Add(term)
		}
		return numberOf(sum), nil
	})
}
