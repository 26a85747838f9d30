package gateway

import (
	"encoding/base64"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sendonce/sendonce/gateway/internal/wording"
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

// Fingerprint is what is left of a text however a provider rewrites it: its letters
// and digits, in lower case, without accents, links or Twilio's trial prefix.
func Fingerprint(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(wording.Prose(text)))
}
