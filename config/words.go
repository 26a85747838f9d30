package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"go.uber.org/zap/zapcore"

	"github.com/sendonce/sendonce/internal/policy"
	"github.com/sendonce/sendonce/notice"
)

func boolean(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "1", "yes", "on":
		return true, nil
	case "false", "0", "no", off:
		return false, nil
	}
	return false, errors.New("must be true or false")
}

func logLevel(value string) (zapcore.Level, error) {
	level, err := zapcore.ParseLevel(strings.ToLower(value))
	if err != nil || level > zapcore.ErrorLevel {
		return 0, errors.New("must be debug, info, warn or error")
	}
	return level, nil
}

// oneLine is any text that can travel in a header.
func oneLine(value string) (string, error) {
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", errors.New("must be one line, with no control characters")
	}
	return value, nil
}

var (
	shortCodePattern  = regexp.MustCompile(`^[0-9]{3,8}$`)
	senderNamePattern = regexp.MustCompile(`^[A-Za-z0-9 +_&.-]{1,11}$`)
	// A space separates two numbers only before a plus, since numbers hold spaces too.
	nextNumberPattern = regexp.MustCompile(`(\d)\s+\+`)
	// An email address holds no space, so a space always separates it from the next entry.
	addressPattern = regexp.MustCompile(`[^\s,;]*@[^\s,;]*`)
)

func sender(value string) (string, error) {
	if shortCodePattern.MatchString(value) || senderNamePattern.MatchString(value) && strings.ContainsFunc(value, unicode.IsLetter) {
		return value, nil
	}
	number, err := notice.ParsePhone(value, "")
	if err != nil {
		return "", errors.New("must be a phone number with + and its country code, such as +12025550100, a short code, or a name of up to 11 letters and digits")
	}
	return number, nil
}

func quietHours(value string) (string, error) {
	quiet, err := policy.ParseQuietHours(value)
	if err != nil || quiet == (policy.QuietHours{}) {
		return "", err
	}
	return quiet.String(), nil
}

func timeZone(value string) (string, error) {
	if strings.EqualFold(value, policy.AutoZone) {
		return policy.AutoZone, nil
	}
	if strings.EqualFold(value, "UTC") {
		value = "UTC"
	}
	if _, err := notice.Zone(value); err != nil {
		return "", errors.New("must be an IANA time zone, written like America/New_York, or auto")
	}
	return value, nil
}

func phrases(value string) (list []string, err error) {
	for entry := range strings.SplitSeq(value, ",") {
		if entry = trim(entry); entry != "" {
			list = append(list, entry)
		}
	}
	_, err = oneLine(strings.Join(list, ""))
	return list, err
}

func countries(value string) ([]string, error) {
	entries := strings.Join(strings.Fields(strings.ToUpper(value)), ",")
	return allowList(entries, "a two-letter ISO 3166 code, as in US,CA", func(code string) (string, bool) {
		if code == "UK" {
			code = "GB"
		}
		return code, phonenumbers.GetCountryCodeForRegion(code) != 0
	})
}

func phoneNumbers(value string) ([]string, error) {
	entries := nextNumberPattern.ReplaceAllString(value, "$1,+")
	return allowList(entries, "a phone number with + and its country code, as in +12025550142,+12025550143", func(typed string) (string, bool) {
		number, err := notice.ParsePhone(typed, "")
		return number, err == nil
	})
}

// recipients reads numbers and email addresses from one list.
func recipients(value string) ([]string, error) {
	entries := addressPattern.ReplaceAllString(nextNumberPattern.ReplaceAllString(value, "$1,+"), ",$0,")
	wanted := "a phone number with + and its country code, or an email address, as in +12025550142,qa@acme.example"
	return allowList(entries, wanted, func(typed string) (string, bool) {
		if strings.Contains(typed, "@") {
			return bareAddress(typed)
		}
		number, err := notice.ParsePhone(typed, "")
		return number, err == nil
	})
}

func canaryNumbers(value string) ([]string, error) {
	numbers, err := phoneNumbers(value)
	if errors.Is(err, errOnlySeparators) {
		return nil, errors.New("holds only separators; list the numbers, or set it to off")
	}
	var distinct []string
	for _, number := range numbers {
		if !slices.Contains(distinct, number) {
			distinct = append(distinct, number)
		}
	}
	return distinct, err
}

var errOnlySeparators = errors.New("holds only separators; list what is allowed, or set it to off to allow all")

// allowList refuses a list of nothing. That is what "$A,$B" becomes when both are
// unset, and to read it as off would let a staging copy text everyone.
func allowList(value, wanted string, parse func(string) (string, bool)) ([]string, error) {
	var list, wrong []string
	for entry := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",;\r\n", r) }) {
		if entry = trim(entry); entry == "" {
			continue
		}
		parsed, ok := parse(entry)
		if list = append(list, parsed); !ok {
			wrong = append(wrong, fmt.Sprintf("entry %d", len(list)))
		}
	}
	switch {
	case len(list) == 0:
		return nil, errOnlySeparators
	case len(wrong) > 0:
		return nil, fmt.Errorf("is wrong at %s: each must be %s", strings.Join(wrong, ", "), wanted)
	}
	return list, nil
}
