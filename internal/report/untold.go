package report

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Day is how long a customer who was not told, or an incident, stays in Status.
const Day = 24 * time.Hour

// Group counts the customers who have not been told, for one state and reason.
type Group struct {
	State  notice.State  `json:"state"`
	Reason notice.Reason `json:"reason"`
	Count  int64         `json:"count"`
}

// Failure counts the notices that closed in the same way, and left their customer untold.
type Failure struct {
	State  notice.State
	Reason notice.Reason
	Fault  gateway.Fault
	// Count reaches back a Day, and Recent the RecentWindow.
	Count  int64
	Recent int64
	// Detail is the newest notice's.
	Detail string
	// Repeats has an item for each of these notices whose customer has another untold notice too.
	Repeats []Repeat
}

// Repeat is an untold notice of a customer who has several.
type Repeat struct {
	// Customer is the same number for each of them.
	Customer int64
	Recent   bool
}

// Held counts the pending notices whose last post the gateway refused for a cause that is not the customer's.
type Held struct {
	Fault gateway.Fault `json:"fault"`
	Count int64         `json:"count"`
	// Since is when the oldest became due, and Cause is the latest refusal.
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
	// Route refused them, and Spared is set if another will take them. Only a BrandStatus has these.
	Route  string `json:"-"`
	Spared bool   `json:"-"`
}

// Doubts counts the unconfirmed notices that wait for the same thing.
type Doubts struct {
	// Awaiting is empty before a first lookup.
	Awaiting lifecycle.Awaiting `json:"awaiting"`
	Count    int64              `json:"count"`
	// Long counts those first posted over five minutes ago, and Oldest is the earliest first post.
	Long   int64     `json:"long"`
	Oldest time.Time `json:"oldest"`
}

// readUntold counts by customer: only a chain's last notice can be open, and only one counts when it is closed.
func (s *Status) readUntold(batch *pgx.Batch) {
	countBacklog(batch, readback.UntoldOpen).Query(func(rows pgx.Rows) (err error) {
		s.Untold, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Group])
		return err
	})
	// Here and below, a row with no brand is the sum of all brands.
	batch.Queue(`SELECT n.state, n.reason, coalesce(n.fault, ''), n.brand, count(*), count(*) FILTER (WHERE n.closed_at > now() - $2::interval), `+
		latestDetail("n.closed_at")+` FROM (`+readback.UntoldClosed(`now() - $1::interval`)+`) n
		GROUP BY 1, 2, 3, ROLLUP (4) ORDER BY 1, 2, 3`, Day, RecentWindow).Query(func(rows pgx.Rows) error {
		var f Failure
		var name string
		_, err := pgx.ForEachRow(rows, []any{&f.State, &f.Reason, &f.Fault, postgres.Text(&name), &f.Count, &f.Recent, &f.Detail}, func() error {
			if name == "" {
				s.Failures = append(s.Failures, f)
			} else if brand := s.Brand(name); brand != nil {
				brand.Failures = append(brand.Failures, f)
			}
			return nil
		})
		s.Untold = append(s.Untold, GroupFailures(s.Failures)...)
		return err
	})
	batch.Queue(repeatsSQL, Day, RecentWindow).Query(s.addRepeats)
	batch.Queue(readback.UntoldTwice(`now() - $1::interval`), Day).QueryRow(func(row pgx.Row) error { return row.Scan(&s.UntoldTwice) })
	// A notice keeps its last refusal until its next turn, which behind a backlog can be long after the fault was mended.
	// An open breaker posts nothing, so a refusal from before it opened still stands.
	batch.Queue(`SELECT coalesce(n.fault, ''), n.brand, n.route, count(*), min(n.ready_at), `+
		latestDetail("coalesce(n.held_at, n.ready_at)")+`, max(n.holds) <= $1
		FROM sendonce.pending n WHERE n.channel = 'sms' AND `+readback.HeldNow+`
		GROUP BY GROUPING SETS ((1), (1, 2, 3)) ORDER BY 4 DESC, 1, 3`, lifecycle.HoldsBeforeSpare).Query(s.addHeld)
	batch.Queue(`SELECT coalesce(awaiting, ''), count(*), count(*) FILTER (WHERE long), min(first_post_at)
		FROM ` + unconfirmedNotices + ` GROUP BY 1 ORDER BY 2 DESC, 1`).Query(func(rows pgx.Rows) (err error) {
		s.Doubts, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Doubts])
		return err
	})
}

// The limit bounds the work. Past it each notice counts as a customer, as an erased one does.
var repeatsSQL = `SELECT state, reason, coalesce(fault, ''), brand, customer, closed_at > now() - $2::interval FROM (
		SELECT *, min(seq) OVER same AS customer, count(contact) OVER same AS notices FROM (
			SELECT n.*, (SELECT sendonce.contact_key(recipient, email) FROM sendonce.notice WHERE seq = n.seq) AS contact
			FROM (` + readback.UntoldClosed(`now() - $1::interval`) + `) n LIMIT 5000) n
		WINDOW same AS (PARTITION BY contact COLLATE "C")) n
	WHERE notices > 1`

func (s *Status) addRepeats(rows pgx.Rows) error {
	var kind Failure
	var name string
	var repeat Repeat
	add := func(failures []Failure) {
		for i, f := range failures {
			if f.State == kind.State && f.Reason == kind.Reason && f.Fault == kind.Fault {
				failures[i].Repeats = append(failures[i].Repeats, repeat)
			}
		}
	}
	_, err := pgx.ForEachRow(rows, []any{&kind.State, &kind.Reason, &kind.Fault, &name, &repeat.Customer, &repeat.Recent}, func() error {
		add(s.Failures)
		if brand := s.Brand(name); brand != nil {
			add(brand.Failures)
		}
		return nil
	})
	return err
}

func (s *Status) addHeld(rows pgx.Rows) error {
	s.Held = []Held{}
	var held Held
	var name string
	_, err := pgx.ForEachRow(rows, []any{&held.Fault, postgres.Text(&name), postgres.Text(&held.Route), &held.Count, &held.Since, &held.Cause, &held.Spared}, func() error {
		if name == "" {
			held.Spared = false
			s.Held = append(s.Held, held)
		} else if brand := s.Brand(name); brand != nil {
			brand.Held = append(brand.Held, held)
		}
		return nil
	})
	return err
}

// latestDetail is an aggregate that needs no sort: arrays compare by their first element, here a time of fixed width.
func latestDetail(at string) string {
	return `(max(ARRAY[floor(extract(epoch FROM ` + at + `))::text, coalesce(n.detail, '')] COLLATE "C"))[2]`
}

// GroupFailures adds up the failures that differ only in their fault. They must be in the order of Status.Failures.
func GroupFailures(failures []Failure) []Group {
	var groups []Group
	for _, f := range failures {
		if last := len(groups) - 1; last >= 0 && groups[last].State == f.State && groups[last].Reason == f.Reason {
			groups[last].Count += f.Count
		} else {
			groups = append(groups, Group{State: f.State, Reason: f.Reason, Count: f.Count})
		}
	}
	return groups
}
