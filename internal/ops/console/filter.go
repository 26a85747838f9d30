package console

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

const (
	noReason = "none"
	// fieldTime is how a browser's datetime-local field writes a time. The console takes it as UTC.
	fieldTime = "2006-01-02T15:04:05"
)

// filter is a ledger.Filter as an address holds it and a page words it.
type filter struct{ ledger.Filter }

func readFilter(query url.Values) (f filter, err error) {
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	f.Filter = ledger.Filter{
		IDs: query["id"], Prefix: get("prefix"), To: get("to"), Email: get("email"), Order: get("order"),
		State: notice.State(get("state")), Reason: notice.Reason(get("reason")),
	}
	if brand := strings.ToLower(get("brand")); brand != "" {
		f.Brands = []string{brand}
	}
	if f.Reason == noReason {
		f.Reason, f.NoReason = "", true
	}
	if f.State != "" && !slices.Contains(notice.States(), f.State) {
		return f, errNoState
	}
	if f.Reason != "" && !slices.Contains(ledger.Reasons(), f.Reason) {
		return f, errNoReason
	}
	for name, into := range f.times() {
		if *into, err = readTime(get(name)); err != nil {
			return f, err
		}
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return f, errTimeOrder
	}
	return f, nil
}

func (f *filter) times() map[string]*time.Time {
	return map[string]*time.Time{"since": &f.Since, "until": &f.Until, "untold_since": &f.UntoldSince}
}

func readTime(typed string) (time.Time, error) {
	if typed == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, fieldTime, "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, typed); err == nil && !t.IsZero() {
			return t, nil
		}
	}
	return time.Time{}, errBadTime
}

func (f filter) query() url.Values {
	query := url.Values{"id": f.IDs, "brand": f.Brands}
	for name, value := range map[string]string{"prefix": f.Prefix, "to": f.To, "email": f.Email, "order": f.Order, "state": string(f.State), "reason": f.ReasonField()} {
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
	add(f.Order != "", "Order "+f.Order)
	add(f.To != "", "To "+phone(f.To))
	add(f.Email != "", "Email address "+f.Email)
	add(len(f.Brands) > 0, "Brand "+strings.Join(f.Brands, ", "))
	add(f.State != "", label(f.State))
	add(f.Reason != "", capital(reasons[f.Reason]))
	add(f.NoReason, "No reason")
	add(!f.Since.IsZero(), "Created from "+date(f.Since))
	add(!f.Until.IsZero(), "Created before "+date(f.Until))
	add(!f.UntoldSince.IsZero(), "Not told: open, or closed since "+date(f.UntoldSince))
	return parts
}

func (f filter) String() string { return strings.Join(f.Words(), " · ") }
