package console

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	noReason = "none"
	// fieldTime is how a browser's datetime-local field writes a time. The console takes it as UTC.
	fieldTime = "2006-01-02T15:04:05"
)

// filter is a readback.Filter that can be written as a URL's query, and described in words on a page.
type filter struct{ readback.Filter }

// readFilter adds what only the console accepts: times with no offset, reason=none,
// and the filters in the links of the overview and its alarms.
func readFilter(query url.Values) (f filter, err error) {
	query = maps.Clone(query)
	for name := range f.times() {
		if _, whole := notice.Time(query.Get(name) + "Z").Instant(); whole {
			query.Set(name, query.Get(name)+"Z")
		}
	}
	none := query.Get("reason") == noReason
	if none {
		query.Del("reason")
	}
	f.Filter, err = parse.Query.Filter(query)
	if wrong, ok := errors.AsType[*notice.FieldError](err); ok {
		return f, badFilter(wrong)
	}
	f.Narrow = readback.Narrow{
		Channel: notice.Channel(query.Get("channel")), Route: query.Get("route"), Faults: query["fault"], Awaiting: query["awaiting"],
		Due: query.Has("due"), Refused: query.Has("refused"),
	}
	f.NoReason = none
	for name, t := range map[string]*time.Time{"untold_since": &f.UntoldSince, "tried_before": &f.TriedBefore} {
		if query.Get(name) == "" {
			continue
		}
		if *t, err = parse.Query.Time(query.Get(name), time.Now()); err != nil {
			return f, errBadTime
		}
	}
	return f, err
}

func badFilter(wrong *notice.FieldError) problem {
	switch {
	case wrong.Field == "state" || wrong.Field == "reason":
		return problem{http.StatusBadRequest, "No such " + wrong.Field, "Choose one of the " + wrong.Field + "s on the list of notices."}
	case strings.HasPrefix(wrong.Problem, parse.OutOfOrder):
		return errTimeOrder
	case wrong.Field == "since" || wrong.Field == "until":
		return errBadTime
	}
	return problem{http.StatusBadRequest, "That filter could not be read", "Its “" + wrong.Field + "” " + wrong.Problem + "."}
}

func (f *filter) times() map[string]*time.Time {
	return map[string]*time.Time{"since": &f.Since, "until": &f.Until, "untold_since": &f.UntoldSince, "tried_before": &f.TriedBefore}
}

func (f filter) query() url.Values {
	query := url.Values{"id": f.IDs, "brand": f.Brands, "fault": f.Faults, "awaiting": f.Awaiting}
	for name, set := range map[string]bool{"due": f.Due, "refused": f.Refused} {
		if set {
			query.Set(name, "true")
		}
	}
	for name, value := range map[string]string{"prefix": f.Prefix, "to": f.To, "email": f.Email, "order": f.Order, "parcel": f.Parcel, "state": string(f.State), "reason": f.ReasonField(), "channel": string(f.Channel), "route": f.Route} {
		if value != "" {
			query.Set(name, value)
		}
	}
	for name, t := range f.times() {
		if !t.IsZero() {
			query.Set(name, t.UTC().Format(time.RFC3339Nano))
		}
	}
	return query
}

func address(path string, query url.Values) string {
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// URL is the address of the list.
func (f filter) URL() string { return address("/notices", f.query()) }

func (f filter) BulkURL(action string) string { return address("/bulk/"+action, f.query()) }

func (f filter) pageURL(direction, cursor string) string {
	query := f.query()
	query.Set(direction, cursor)
	return address("/notices", query)
}

func (f filter) ReasonField() string {
	if f.NoReason {
		return noReason
	}
	return string(f.Reason)
}

// Kept holds the parts for which the list's form has no field.
func (f filter) Kept() url.Values {
	f.Brands, f.State, f.Reason, f.NoReason, f.Since, f.Until = nil, "", "", false, time.Time{}, time.Time{}
	return f.query()
}

// Words says what the filter selects, part by part.
func (f filter) Words() (parts []string) {
	add := func(used bool, part string) {
		if used {
			parts = append(parts, part)
		}
	}
	add(len(f.IDs) > 0, plural(int64(len(f.IDs)), "chosen notice", "chosen notices"))
	add(f.Prefix != "", "Ids that start with "+f.Prefix)
	add(f.Order != "", "Order "+readback.SpokenOrder(f.Order))
	add(f.Parcel != "", "Parcel "+f.Parcel)
	add(f.To != "", "To "+phone(f.To))
	add(f.Email != "", "Email address "+f.Email)
	add(len(f.Brands) > 0, "Brand "+strings.Join(f.Brands, ", "))
	add(f.State != "", label(f.State))
	add(f.Reason != "", capital(reasons[f.Reason]))
	add(f.NoReason, "No reason")
	add(f.Channel == notice.SMS, "Texts")
	add(f.Channel == notice.Email, "Emails")
	add(f.Route != "", "Route "+f.Route)
	add(f.Due, "Due")
	add(f.Refused, "Held back by the gateway")
	add(!f.TriedBefore.IsZero(), "In doubt, and first tried before "+date(f.TriedBefore))
	add(len(f.Faults)+len(f.Awaiting) > 0, "For the alarm’s causes")
	add(!f.Since.IsZero(), "Created from "+date(f.Since))
	add(!f.Until.IsZero(), "Created before "+date(f.Until))
	add(!f.UntoldSince.IsZero(), "Not told: open, or closed since "+date(f.UntoldSince))
	return parts
}

func (f filter) String() string { return strings.Join(f.Words(), " · ") }
