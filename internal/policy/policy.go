// Package policy decides who may be texted, and when. It is pure: the caller
// brings the time, and acts on the answer.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Rules are a shop's limits on sending. The zero value forbids nothing.
type Rules struct {
	Quiet QuietHours
	// Zone is for notices that name none. Nil is UTC.
	Zone *time.Location
	// Auto prefers the zones of the recipient's number, as given to For, over Zone.
	Auto bool
	// Countries holds upper-case ISO 3166 codes. Empty allows all.
	Countries []string
	// OnlyTo holds E.164 numbers, and email addresses in lower case. Empty allows all.
	OnlyTo []string

	to string
}

// New makes Rules from settings as package config returns them.
func New(quietHours, timeZone string, countries, onlyTo []string) (Rules, error) {
	quiet, err := ParseQuietHours(quietHours)
	if err != nil {
		return Rules{}, fmt.Errorf("quiet hours %w", err)
	}
	rules := Rules{Quiet: quiet, Zone: time.UTC, Auto: timeZone == AutoZone, Countries: countries, OnlyTo: onlyTo}
	if !rules.Auto {
		rules.Zone, err = notice.Zone(cmp.Or(timeZone, "UTC"))
	}
	return rules, err
}

// Blocked reports whether an allow-list forbids to, an E.164 number. A number must
// pass both lists. The detail never holds the number, so it may be logged and kept.
func (r Rules) Blocked(to string) (detail string, blocked bool) {
	if r.unlisted(to) {
		return "the number is not in SENDONCE_ONLY_TO", true
	}
	if len(r.Countries) == 0 {
		return "", false
	}
	switch country := Country(to); {
	case country == "":
		return "the number belongs to no country, and SENDONCE_COUNTRIES is set", true
	case !slices.Contains(r.Countries, country):
		return "the number's country, " + country + ", is not in SENDONCE_COUNTRIES", true
	}
	return "", false
}

// BlockedByCountry reports whether nothing but its country forbids the number.
func (r Rules) BlockedByCountry(to string) bool {
	_, blocked := r.Blocked(to)
	return blocked && !r.unlisted(to)
}

// Hears reports whether a reply from that number may be to one of our texts. With SENDONCE_ONLY_TO, others are production's customers.
func (r Rules) Hears(from string) bool {
	return len(r.OnlyTo) == 0 || slices.ContainsFunc(r.OnlyTo, func(to string) bool { return phone.Key(to) == phone.Key(from) })
}

func (r Rules) unlisted(contact string) bool {
	return len(r.OnlyTo) > 0 && !slices.Contains(r.OnlyTo, contact)
}
