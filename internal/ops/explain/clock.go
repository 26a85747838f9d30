package explain

import (
	"cmp"
	"time"

	"github.com/nyaruka/phonenumbers"

	"github.com/sendonce/sendonce/notice"
)

// Clock is the customer's, as well as it is known.
type Clock struct {
	Zone *time.Location
	// Source says how the zone is known, such as "from the number".
	Source string
}

// Clock takes the notice's own zone, else the number's if it has only one, else the shop's.
func (s Story) Clock() Clock {
	last := s.Last()
	if zone, err := notice.Zone(last.TimeZone); err == nil && last.TimeZone != "" {
		return Clock{zone, "from the notice"}
	}
	if number, err := phonenumbers.Parse(last.To, ""); err == nil {
		if names, err := phonenumbers.GetTimezonesForNumber(number); err == nil && len(names) == 1 {
			if zone, err := notice.Zone(names[0]); err == nil {
				return Clock{zone, "from the number"}
			}
		}
	}
	return Clock{cmp.Or(s.policy.Zone, time.UTC), "the shop’s, as the customer’s is not known"}
}

// Say names the zone, because the customer may be somewhere else.
func (c Clock) Say(t time.Time) string { return t.In(c.Zone).Format("2 January at 15:04 MST") }

func utc(t time.Time) string { return t.UTC().Format(time.DateOnly + " 15:04 MST") }
