package noticefile

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/notice"
)

const shipping = `(ship(ped|ping|ment)?|d[ie]spatch(ed)?|fulfill?(ed|ment))`

var (
	shipDateHeading = regexp.MustCompile(`^(actual_)?(` + shipping + `_?(date|day|dt|at|on(_date)?|date_?time|timestamp)|date_?(of_)?` + shipping + `)(_utc|_local)?$`)
	// A bare "date" could just as well be the day of the order or of the export, and a bare "shipped" a yes or no.
	bareHeading  = regexp.MustCompile(`^(date|date_?time|timestamp|shipped|d[ie]spatched|fulfilled)$`)
	aboutSending = regexp.MustCompile(`(^|_|date)(` + shipping + `|sent)($|_|date|time)`)
	aboutTime    = regexp.MustCompile(`date($|_|time)|(^|_)date|time($|_|stamp)|(^|_)(dt|day)($|_)|_(at|on)($|_)`)
	// aboutOtherTime marks a time that is yet to come, or that is not the parcel's leaving.
	aboutOtherTime = regexp.MustCompile(`expect|estimat|plan|promis|request|requir|schedul|deliver|arriv|transit|zone|invoice|on_time|^shipping_time$|` +
		`(^|_)(est|eta|due|by|must|earliest|latest|lead|same|next)_`)
	plainClock = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d)?( ?[ap]m)?$`)
	inUTC      = regexp.MustCompile(`(^|_)(utc|gmt)$`)
)

func mayBeShipDate(name string) bool {
	return bareHeading.MatchString(name) || aboutSending.MatchString(name) && aboutTime.MatchString(name) && !aboutOtherTime.MatchString(name)
}

// findShipDate reads occurred_at from a column such as Ship Date. Without it, an old export would announce parcels that came long ago.
func (r *rowReader) findShipDate() error {
	const field = "occurred_at"
	if heading := r.headingOf(field); heading != "" {
		if spelt(heading) != field {
			r.shipDate = heading
		}
		return nil
	}
	if r.options.Headings[field] == NoColumn {
		return nil
	}
	dates := r.columns.named(shipDateHeading.MatchString)
	if len(dates) == 1 {
		r.shipDate = dates[0].name
		r.columns[slices.Index(r.columns, dates[0])].mapped = true
		r.columns = append(r.columns, column{field, dates[0].index, true})
		return nil
	}
	if dates = append(dates, r.columns.named(mayBeShipDate)...); len(dates) > 0 && r.options.Defaults.OccurredAt == "" && !r.drops(r.options.Defaults, field) {
		return errors.New("has a column " + dates[0].name + ", which may say when a parcel shipped; read it with --column occurred_at=" + dates[0].name +
			", or say that no column does with --column occurred_at=" + NoColumn)
	}
	return nil
}

// headingOf returns the heading from which a field is read, if there is one.
func (r *rowReader) headingOf(field string) string {
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.name == field }); i >= 0 {
		return r.headings[r.columns[i].index]
	}
	return ""
}

// readDate takes a bare day's time from a column of its own, as Ship Time is for Ship Date.
func (r *rowReader) readDate(row table.Row, heading, typed string) (table.Date, error) {
	date, err := table.ReadDate(typed, r.options.File.DateOrder)
	if clock := r.cell(row, clockOf(heading)); err == nil && !date.Timed && plainClock.MatchString(clock) {
		return table.ReadDate(typed+" "+clock, r.options.File.DateOrder)
	}
	return date, err
}

func clockOf(dateHeading string) string { return strings.Replace(dateHeading, "date", "time", 1) }

func (r *rowReader) cell(row table.Row, heading string) string {
	if i := slices.Index(r.headings, heading); heading != "" && i >= 0 {
		return table.Value(row.Cells[i])
	}
	return ""
}

// readTimes turns the dates that people type into a notice's times.
func (r *rowReader) readTimes(row table.Row, n *notice.Notice) *notice.FieldError {
	if r.shipDate != "" && n.OccurredAt == "" && r.cell(row, r.headingOf("occurred_at")) == "" && !n.Withdraw {
		return &notice.FieldError{Field: r.shipDate, Problem: "is empty, so this may not have shipped yet"}
	}
	for _, one := range []struct {
		field string
		time  *notice.Time
	}{{"occurred_at", &n.OccurredAt}, {"send_after", &n.SendAfter}, {"expires_at", &n.ExpiresAt}} {
		if _, exact := one.time.Instant(); exact {
			continue
		}
		refusal, heading := &notice.FieldError{Field: one.field}, r.headingOf(one.field)
		date, err := r.readDate(row, heading, string(*one.time))
		zone := time.UTC
		switch {
		case err != nil:
			refusal.Problem = err.Error()
			return refusal
		case date.Zoned, inUTC.MatchString(heading):
		case n.TimeZone == "":
			refusal.Problem = "has no offset; name its zone with a column time_zone, or as in --time-zone America/Chicago"
			return refusal
		default:
			if zone, err = notice.Zone(n.TimeZone); errors.As(err, &refusal) {
				return refusal
			}
		}
		// What expires on a day may still go on that day.
		if !date.Timed && one.field == "expires_at" {
			date.Time = date.AddDate(0, 0, 1)
		}
		*one.time = notice.At(date.At(zone))
	}
	return nil
}
