package gateway

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Providers hold keys, and the ledger holds digests of fingerprints, so neither may ever change.

const keyPrefix = "so1-"

// Key derives the idempotency key of a notice from its id. It is at most 200 of
// A-Z a-z 0-9 _ -, so it needs no escaping in a header or a URL.
func Key(noticeID string) string {
	return keyPrefix + base64.RawURLEncoding.EncodeToString([]byte(noticeID))
}

// NoticeID is the inverse of Key.
func NoticeID(key string) (string, bool) {
	encoded, ok := strings.CutPrefix(key, keyPrefix)
	id, err := base64.RawURLEncoding.DecodeString(encoded)
	return string(id), ok && err == nil && len(id) > 0
}

const trialPrefix = "Sent from your Twilio trial account - "

var linkPattern = regexp.MustCompile(`(?i)https?://[^\s\p{Z}]*`)

// Fingerprint is what is left of a text however a provider rewrites it: its letters
// and digits, in lower case, without accents, links or Twilio's trial prefix.
func Fingerprint(text string) string {
	text = strings.TrimPrefix(text, trialPrefix)
	if strings.Contains(text, "://") {
		text = linkPattern.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(text))
}
