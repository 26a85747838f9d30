package policy

import "strings"

// BlockedMail is Blocked for a mail. An address has no country, so only OnlyTo can forbid it.
func (r Rules) BlockedMail(address string) (detail string, blocked bool) {
	if r.unlisted(strings.ToLower(address)) {
		return "the address is not in SENDONCE_ONLY_TO", true
	}
	return "", false
}
