package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

// RecentWindow is how far back Status.Recent reaches, give or take the totals' five minutes.
const RecentWindow = 30 * time.Minute

// Status is the whole ledger at a glance. Counts are of notices, never of jobs.
// A nil time means that there is no such notice.
type Status struct {
	Now time.Time `json:"now"`
	// Home says whether a catch-up or a move holds everything back.
	Home home.Progress `json:"home"`
	// Installation is the ledger's name, which changes once it is declared a copy.
	Installation string `json:"-"`
	// Counts has every state, and NotSent every reason, at zero if need be.
	Counts  map[notice.State]int64  `json:"counts"`
	NotSent map[notice.Reason]int64 `json:"not_sent"`
	// Recent counts the notices that closed within RecentWindow, by their present state.
	// Its undelivered leaves out opt-outs, which show no fault.
	Recent       map[notice.State]int64 `json:"recent"`
	RecentAbsent int64                  `json:"recent_absent"`
	// LastDay counts the notices that closed within Day, by their present state.
	LastDay map[notice.State]int64 `json:"last_day"`

	// Untold counts the customers who have neither a text nor a mail: first those whose notice is open, and then
	// those whose notice closed within Day and was not resent. Failures says more of the latter.
	Untold   []Group   `json:"untold"`
	Failures []Failure `json:"-"`
	// UntoldTwice is by how many Untold's sum is too high, because a customer with several parcels is in it for each.
	UntoldTwice int64 `json:"-"`
	// Held and Doubts are about texts alone, as are Holds, Routes, LastProgress and the figures on long unconfirmed notices.
	Held   []Held   `json:"held"`
	Doubts []Doubts `json:"doubts"`

	Mail         MailStatus                 `json:"mail"`
	Replies      ReplyStatus                `json:"replies"`
	ShopifySkips []installation.ShopifySkip `json:"shopify_skips"`
	// Unpriced counts the texts that the gateway took and has not priced, of those that arrived today or yesterday in UTC.
	Unpriced int64 `json:"unpriced"`
	// CostToday is in order of brand and currency.
	CostToday []DayCost `json:"cost_today"`

	// Brands is in order of name, and Routes in the order in which the brands use them.
	Brands []BrandStatus `json:"brands"`
	Routes []RouteStatus `json:"routes"`
	// Pauses lists the brands and routes that are paused by name.
	Pauses []installation.Pause `json:"pauses"`
	// Lacks says what the unconfigured notices wait for, the commonest first.
	Lacks []Lack `json:"lacks"`

	// SecondTexts counts the customers known to have had two texts.
	SecondTexts Incidents `json:"second_texts"`
	// Overturned counts the notices that were closed as not sent, and had a message after all.
	Overturned Incidents `json:"overturned"`

	Webhooks installation.Trouble `json:"webhooks"`
	// Callbacks is the trouble of the route with the most refused callbacks. A route that was owed a callback comes before one that was not.
	Callbacks installation.Trouble `json:"callbacks"`
	// CallbackOwed is set if the gateway took a text between the last good callback and the last refused one.
	// Otherwise the gateway had nothing to report, and the refused requests were a stranger's.
	CallbackOwed bool `json:"-"`

	// Due counts the pending notices whose time has come, and OldestDue is since when one has waited.
	Due       int64      `json:"due"`
	OldestDue *time.Time `json:"oldest_due"`
	// OldestPending is a time of arrival. The other two are times of the first post.
	OldestPending       *time.Time `json:"oldest_pending"`
	OldestSending       *time.Time `json:"oldest_sending"`
	OldestUnconfirmed   *time.Time `json:"oldest_unconfirmed"`
	OldestUnconfirmedID string     `json:"oldest_unconfirmed_id,omitempty"`
	// LongUnconfirmed counts the unconfirmed notices first posted over five minutes ago. It and
	// OldestUnconfirmed keep such a notice during a new round of attempts, so that a page does not flap.
	LongUnconfirmed int64 `json:"long_unconfirmed"`
	// LastProgress is when, within the last hour, a post last got a receipt or a refusal,
	// or an allow-list last blocked one.
	LastProgress *time.Time `json:"last_progress"`

	// PausedAt is set while all sending is paused. PausedBy is empty for a pause made in River UI.
	PausedAt     *time.Time               `json:"paused_at"`
	PausedBy     string                   `json:"paused_by,omitempty"`
	PausedQueues []rivertable.PausedQueue `json:"paused_queues"`
	// Stopped is set while no replica that sends is running.
	Stopped bool `json:"-"`
	// Holds has one item for each process and each route that it holds back.
	Holds []Hold `json:"holds"`
	// ReconciledAt is the end of the reconciler's last pass or, before any, when the schema was made.
	ReconciledAt time.Time `json:"reconciled_at"`

	// UnreadableJobs counts the jobs that were set aside, and Unreadable names the first twenty.
	UnreadableJobs int64                      `json:"unreadable_jobs"`
	Unreadable     []rivertable.UnreadableJob `json:"unreadable"`
}

// WholePause returns the pause of all sending, if there is one.
func (s *Status) WholePause() (pause installation.Pause, found bool) {
	if s.PausedAt == nil {
		return installation.Pause{}, false
	}
	return installation.Pause{Since: *s.PausedAt, By: s.PausedBy}, true
}

// Hold is why one process holds sending back: its open breaker, a speed limit or a refused sender.
type Hold struct {
	Cause string    `json:"cause"`
	Since time.Time `json:"since"`
	Route string    `json:"route"`
	// Process is the same in all the holds of one process.
	Process string `json:"-"`
}

// unconfirmedNotices leaves out mails. No lookup can end their doubt, so they must count towards no page.
const unconfirmedNotices = `sendonce.in_doubt, LATERAL (SELECT first_post_at < now() - interval '5 minutes') AS doubt (long)
	WHERE (state = 'unconfirmed' OR long) AND channel = 'sms'`

// noProgress lists the reasons with which a notice closes even while nothing can be sent.
const noProgress = `('expired', 'canceled', 'absent', 'withdrawal', 'told_elsewhere', 'replaced')`

const statusSQL = `SELECT now(),
	(SELECT created_at FROM sendonce.pending n WHERE NOT ` + readback.Silent + ` ORDER BY seq LIMIT 1),
	sending.total, sending.oldest, unconfirmed.total, unconfirmed.long, unconfirmed.oldest, unconfirmed.oldest_id,
	(SELECT closed_at FROM sendonce.closed
		WHERE closed_at > now() - interval '1 hour' AND NOT erased AND channel = 'sms' AND reason NOT IN ` + noProgress + `
		ORDER BY closed_at DESC LIMIT 1),
	(SELECT made_by FROM sendonce.pause WHERE kind = ''),
	(SELECT seen_at FROM sendonce.heartbeat WHERE name = 'reconciler')
FROM
	(SELECT count(*) AS total, min(first_post_at) AS oldest FROM sendonce.in_doubt WHERE state = 'sending') sending,
	(SELECT count(*) FILTER (WHERE state = 'unconfirmed') AS total, count(*) FILTER (WHERE long) AS long,
		min(first_post_at) AS oldest, (array_agg(id ORDER BY first_post_at))[1] AS oldest_id
		FROM ` + unconfirmedNotices + `) unconfirmed`

// Status reads the open notices, the last day's failed ones and the totals, so its cost does not grow with the past.
func (r Reader) Status(ctx context.Context) (Status, error) {
	s := Status{
		Counts: zeros(true), NotSent: map[notice.Reason]int64{}, Recent: zeros(true), LastDay: zeros(true),
		Brands: []BrandStatus{}, Routes: []RouteStatus{}, Lacks: []Lack{},
		Mail: MailStatus{Open: zeros(false), LastDay: zeros(true)},
	}
	s.Counts[notice.Pending] = 0
	for _, reason := range notice.NotSentReasons() {
		s.NotSent[reason] = 0
	}

	batch := &pgx.Batch{}
	// Stale statistics must not turn a count of the few open notices into a scan of all.
	batch.Queue(`SELECT set_config(name, 'off', true) FROM unnest('{enable_seqscan,enable_bitmapscan,enable_hashjoin,enable_mergejoin,jit}'::text[]) AS name`)
	table := s.readBrands(batch)
	s.readOpen(batch)
	s.readTrouble(batch)
	batch.Queue(statusSQL).QueryRow(func(row pgx.Row) error {
		var sending, unconfirmed int64
		err := row.Scan(&s.Now, &s.OldestPending, &sending, &s.OldestSending,
			&unconfirmed, &s.LongUnconfirmed, &s.OldestUnconfirmed, postgres.Text(&s.OldestUnconfirmedID), &s.LastProgress,
			postgres.Text(&s.PausedBy), postgres.Instant(&s.ReconciledAt))
		s.Counts[notice.Sending], s.Counts[notice.Unconfirmed] = sending, unconfirmed+s.Mail.Open[notice.Unconfirmed]
		return err
	})
	batch.Queue(totalsSQL, RecentWindow, Day).Query(s.addTotals)
	home.QueueProgress(batch, &s.Home)
	installation.QueueName(batch, &s.Installation)
	s.readUntold(batch)
	s.readIncidents(batch)
	s.Mail.readUnconfirmed(batch)
	s.readReplies(batch)
	installation.QueueShopifySkips(batch, &s.ShopifySkips)
	s.readCost(batch)
	s.readChannels(batch)
	batch.Queue(`SELECT cause, since, route, process FROM sendonce.hold ORDER BY since`).Query(func(rows pgx.Rows) (err error) {
		s.Holds, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Hold])
		s.Holds = s.Mail.takeHold(s.Holds)
		return err
	})
	var idle rivertable.Idle
	rivertable.QueueIdle(batch, &idle)
	// One snapshot, so that a notice which closes meanwhile is counted once.
	err := pgx.BeginTxFunc(ctx, r.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if err := tx.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		return s.Mail.readWaits(ctx, tx)
	})
	if err != nil {
		return Status{}, err
	}
	s.PausedAt, s.PausedQueues, s.UnreadableJobs, s.Unreadable = idle.PausedAt, idle.PausedQueues, idle.UnreadableJobs, idle.Unreadable
	s.judgeRoutes(table)
	return s, nil
}

const totalsSQL = `SELECT state, reason, brand, route, sum(notices)::bigint,
		coalesce(sum(notices) FILTER (WHERE period > now() - $1::interval), 0)::bigint,
		coalesce(sum(notices) FILTER (WHERE period > now() - $2::interval), 0)::bigint,
		max(last_at) FILTER (
			WHERE period > now() - interval '1 hour' AND notices > 0 AND reason NOT IN ` + noProgress + `)
	FROM sendonce.total_by_period GROUP BY 1, 2, 3, 4`

func (s *Status) addTotals(rows pgx.Rows) error {
	var state notice.State
	var reason notice.Reason
	var brandName, route string
	var total, recent, lastDay int64
	var progress time.Time
	_, err := pgx.ForEachRow(rows, []any{&state, &reason, &brandName, &route, &total, &recent, &lastDay, postgres.Instant(&progress)}, func() error {
		if state == notice.Undelivered && reason == notice.OptedOut {
			recent = 0
		}
		s.Counts[state] += total
		s.LastDay[state] += lastDay
		s.Recent[state] += recent
		if state == notice.NotSent {
			s.NotSent[reason] += total
		}
		if reason == notice.Absent {
			s.RecentAbsent += recent
		}
		mailed := route == lifecycle.MailRoute
		if mailed {
			s.Mail.addTotals(state, lastDay, progress)
		}
		if brand := s.Brand(brandName); brand != nil {
			brand.LastDay[state] += lastDay
			brand.Recent[state] += recent
			if mailed && state == notice.Accepted {
				brand.RecentMails += recent
			}
			if !mailed && progress.After(brand.progress[route]) {
				brand.progress[route] = progress
			}
		}
		return nil
	})
	return err
}
