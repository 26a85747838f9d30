package notice

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Data is a JSON object, such as {"order": "1042"}. It is kept as text, so that long numbers stay exact
// and a Notice stays comparable. The empty Data means "not given".
type Data string

// The bounds of Data. Within them Postgres stores it whole, so that it cannot fail the caller's transaction.
const (
	maxDataBytes = 16 << 10
	maxDataDepth = 16
	maxDigits    = 100
)

var (
	errDataShape  = &FieldError{"data", `must be a JSON object, such as {"order": "1042"}`}
	errDataSize   = &FieldError{"data", "may take at most 16 KiB"}
	errDataDepth  = &FieldError{"data", "may be nested at most 16 deep"}
	errDataNumber = &FieldError{"data", "holds a number of more than 100 digits; write it as a string"}
	errDataNUL    = &FieldError{"data", "must not hold a NUL character"}
	errDataTwice  = &FieldError{"data", "gives one name twice"}
)

// MarshalJSON writes the object itself, and not a string that holds it.
func (d Data) MarshalJSON() ([]byte, error) {
	if strings.TrimSpace(string(d)) == "" {
		return []byte("null"), nil
	}
	return []byte(d), nil
}

// UnmarshalJSON keeps the value as it was written. Normalize judges it.
func (d *Data) UnmarshalJSON(written []byte) error {
	if *d = Data(written); *d == "null" || *d == `""` {
		*d = ""
	}
	return nil
}

// normalize drops the spacing and writes numbers out, as Postgres does,
// so that a template prints the same before the data is stored as after.
func (d Data) normalize() (Data, error) {
	written := strings.TrimSpace(string(d))
	switch {
	case written == "" || written == "null":
		return "", nil
	case len(written) > MaxJSONBytes:
		return "", errDataSize
	case written[0] != '{' || !utf8.ValidString(written) || !json.Valid([]byte(written)):
		return "", errDataShape
	}
	w := dataWriter{from: json.NewDecoder(strings.NewReader(written))}
	w.from.UseNumber()
	w.strings = json.NewEncoder(&w.to)
	w.strings.SetEscapeHTML(false)
	if err := w.value(0); err != nil {
		return "", err
	}
	if w.to.Len() > maxDataBytes {
		return "", errDataSize
	}
	return Data(w.to.String()), nil
}

// dataWriter copies JSON that is known to be valid, so neither reading a token nor encoding one can fail.
type dataWriter struct {
	from    *json.Decoder
	to      bytes.Buffer
	strings *json.Encoder
}

func (w *dataWriter) value(depth int) error {
	if depth > maxDataDepth {
		return errDataDepth
	}
	token, _ := w.from.Token()
	switch token := token.(type) {
	case json.Delim:
		return w.members(token, depth)
	case string:
		return w.text(token)
	case json.Number:
		return w.number(string(token))
	case bool:
		w.to.WriteString(strconv.FormatBool(token))
	default:
		w.to.WriteString("null")
	}
	return nil
}

func (w *dataWriter) members(opening json.Delim, depth int) error {
	w.to.WriteString(opening.String())
	seen := map[string]bool{}
	for first := true; w.from.More(); first = false {
		if !first {
			w.to.WriteByte(',')
		}
		if opening == '{' {
			if err := w.name(seen); err != nil {
				return err
			}
		}
		if err := w.value(depth + 1); err != nil {
			return err
		}
	}
	token, _ := w.from.Token()
	closing, _ := token.(json.Delim)
	w.to.WriteString(closing.String())
	return nil
}

func (w *dataWriter) name(seen map[string]bool) error {
	token, _ := w.from.Token()
	name, _ := token.(string)
	if seen[name] {
		return errDataTwice
	}
	seen[name] = true
	err := w.text(name)
	w.to.WriteByte(':')
	return err
}

func (w *dataWriter) text(text string) error {
	if strings.ContainsRune(text, 0) {
		return errDataNUL
	}
	_ = w.strings.Encode(text)
	w.to.Truncate(w.to.Len() - len("\n"))
	return nil
}

// number keeps every digit that was written, the last zero of 19.90 too.
func (w *dataWriter) number(written string) error {
	mantissa, power, hasPower := strings.Cut(strings.ToLower(written), "e")
	exponent, err := strconv.Atoi(power)
	if hasPower && err != nil || exponent > maxDigits || exponent < -maxDigits || len(mantissa) > maxDigits+len("-.") {
		return errDataNumber
	}
	_, fraction, _ := strings.Cut(mantissa, ".")
	exact, _ := new(big.Rat).SetString(written)
	plain := exact.FloatString(max(len(fraction)-exponent, 0))
	if len(plain)-strings.Count(plain, "-")-strings.Count(plain, ".") > maxDigits {
		return errDataNumber
	}
	w.to.WriteString(plain)
	return nil
}
