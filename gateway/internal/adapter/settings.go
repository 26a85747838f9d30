// Package adapter holds what the Twilio and Bird adapters share, apart from HTTP.
package adapter

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/sendonce/sendonce/notice"
)

// BaseURL checks a URL to which paths will be added, and returns it without a
// trailing slash. Its error names the setting and never quotes it.
func BaseURL(setting, typed string) (string, error) {
	typed = strings.TrimRight(strings.TrimSpace(typed), "/")
	parsed, err := url.Parse(typed)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return "", fmt.Errorf("%s must be a URL that starts with https:// or http://", setting)
	}
	if parsed.User != nil || strings.ContainsAny(typed, "?#") {
		return "", fmt.Errorf("%s must have no password, query or fragment", setting)
	}
	return parsed.String(), nil
}

// Sender returns an international number in E.164, and a short code or a name as it is.
func Sender(typed string) string {
	typed = strings.TrimSpace(typed)
	if strings.HasPrefix(typed, "+") {
		if number, err := notice.ParsePhone(typed, ""); err == nil {
			return number
		}
	}
	return typed
}

// IsToken reports whether s is 1 to 255 ASCII letters, digits and characters of
// extra, and so is safe in a path, a header and a log.
func IsToken(s, extra string) bool {
	return s != "" && len(s) <= 255 && !strings.ContainsFunc(s, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(extra, r)
	})
}
