package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/ops/status"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/migrations"
)

func (e *exam) checkDatabase(ctx context.Context) Check {
	if e.settings.DatabaseURL == "" {
		return skipped("needs the settings")
	}
	const mend = "check DATABASE_URL, and that Postgres is up"
	pool, err := postgres.Open(ctx, e.settings.DatabaseURL, postgres.Options{Pooled: e.settings.PollOnly})
	if err != nil {
		return fail(err.Error(), mend)
	}
	var version string
	var now time.Time
	asked := time.Now()
	if err := pool.QueryRow(ctx, `SELECT split_part(current_setting('server_version'), ' ', 1), now()`).
		Scan(&version, &now); err != nil {
		pool.Close()
		return fail(err.Error(), mend)
	}
	e.pool = pool
	e.readClock("Postgres", asked, now, 0)
	switch err := postgres.CheckWrites(ctx, pool); {
	case errors.Is(err, postgres.ErrReadOnly):
		return fail("Postgres "+version+" is read-only", "point DATABASE_URL at the primary")
	case errors.Is(err, postgres.ErrDiskFull):
		return fail("Postgres "+version+" has no space left on its disk", "free some, or enlarge the disk")
	case err != nil:
		return fail(err.Error(), mend)
	}
	if err := postgres.CheckServer(ctx, pool); err != nil {
		e.unsupported = true
		return refused(err)
	}
	switch pooled, err := postgres.Pooled(ctx, pool); {
	case err != nil:
		return fail(err.Error(), mend)
	case pooled && !e.settings.PollOnly:
		return ok("Postgres " + version + " answers through a pooler, so jobs are polled for")
	}
	return ok("Postgres " + version + " answers")
}

// refused reports an error from one of the checks that `migrate` and `serve` make too.
func refused(err error) Check {
	if unsupported, ok := errors.AsType[*postgres.UnsupportedError](err); ok {
		return fail(unsupported.Cause, unsupported.Mend)
	}
	return fail(err.Error(), "check that Postgres is up")
}

func (e *exam) checkSchema(ctx context.Context) Check {
	if e.pool == nil || e.unsupported {
		return skipped("needs the database")
	}
	var err error
	switch e.ledger, err = setup.OpenLedger(ctx, e.settings); {
	case errors.Is(err, migrations.ErrNeeded):
		return fail("missing or out of date", "run `sendonce migrate`")
	case errors.Is(err, customer.ErrKeyLost):
		return fail(err.Error(), "restore the key from a backup")
	case errors.Is(err, migrations.ErrNewer):
		return fail("migrated by a newer build", "run that build, or restore the backup from before the upgrade")
	case err != nil:
		return fail(err.Error(), "connect as the role that ran `sendonce migrate`")
	}
	if err := postgres.CheckGrants(ctx, e.pool); err != nil {
		return refused(err)
	}
	switch leftovers, err := postgres.ReindexLeftovers(ctx, e.pool); {
	case err != nil:
		return refused(err)
	case len(leftovers) > 0:
		return warn("an interrupted reindex has left invalid indexes, which slow every write: "+strings.Join(leftovers, ", "),
			"run `sendonce migrate` while no dump runs")
	}
	return ok("up to date")
}

// checkDurability leaves synchronous_commit alone, because every write of ours turns it on.
func (e *exam) checkDurability(ctx context.Context) Check {
	if e.pool == nil {
		return skipped("needs the database")
	}
	var fsync, fullPageWrites, standby, neon bool
	err := e.pool.QueryRow(ctx, `SELECT current_setting('fsync')::bool, current_setting('full_page_writes')::bool,
		current_setting('synchronous_standby_names') <> '',
		coalesce(current_setting('neon.tenant_id', true), '') <> '' OR to_regrole('neon_superuser') IS NOT NULL`).Scan(&fsync, &fullPageWrites, &standby, &neon)
	switch {
	case err != nil:
		return refused(err)
	case neon:
		return ok("Neon stores each commit on its own servers before it answers, so fsync does not matter")
	case !fsync && standby:
		return warn("fsync is off, so a commit is safe only because a synchronous standby has it",
			"check that your provider promises to keep every commit, or set fsync = on in Postgres")
	case !fsync:
		return fail("fsync is off, so a power cut can lose notices, or corrupt the ledger", "set fsync = on in Postgres")
	case !fullPageWrites:
		return warn("full_page_writes is off, which is safe only on storage that never tears a page", "set full_page_writes = on in Postgres")
	}
	return ok("fsync is on")
}

func (e *exam) checkOutbox(ctx context.Context) Check {
	switch {
	case e.ledger == nil:
		return skipped("needs the schema")
	case e.settings.OutboxURL == "":
		return skipped("off: SENDONCE_OUTBOX_URL is unset")
	}
	const mend = "check SENDONCE_OUTBOX_URL; `sendonce outbox schema` prints the table's SQL"
	if err := outbox.Check(ctx, e.settings.OutboxURL, e.settings.PollOnly); errors.Is(err, outbox.ErrUnfit) {
		return fail(err.Error(), "see docs/integrate/offering.md")
	} else if err != nil {
		return fail(err.Error(), mend)
	}
	summary, err := status.Outbox(ctx, e.ledger, e.settings)
	if err != nil {
		return fail(err.Error(), mend)
	}
	e.outbox = alarm.OutboxOf(*summary, false) // checkAlarms reads whether the ledger is halted.
	counts := fmt.Sprintf("%d waiting, %d stuck", summary.Waiting, summary.Stuck)
	switch {
	case summary.Oldest != nil && time.Since(*summary.Oldest) > time.Minute:
		return warn(counts+", and the oldest has waited for over a minute", "check that `sendonce serve` runs with SENDONCE_OUTBOX_URL, and read its log")
	case summary.Stuck > 0:
		return warn(counts, "run `sendonce outbox`")
	}
	return ok(counts)
}

// checkAlarms only warns, since an installation that has not been started yet has a silent reconciler.
func (e *exam) checkAlarms(ctx context.Context) Check {
	if e.ledger == nil || e.partial {
		return skipped("needs the settings and the schema")
	}
	read, err := report.Of(e.ledger).Status(ctx)
	if err != nil {
		return fail(err.Error(), "connect as the role that ran `sendonce migrate`")
	}
	var firing string
	e.outbox.Halted = read.Home.Quiet()
	alarms := alarm.Evaluate(read, alarm.Thresholds{PageCount: e.settings.PageCount, PageAge: e.settings.PageAge})
	for _, a := range append(alarms, alarm.EvaluateOutbox(read.Now, e.outbox)...) {
		firing += a.Summary + " "
	}
	if firing != "" {
		return warn(firing, "see `sendonce status` and docs/operate/runbook.md")
	}
	return ok("none fires")
}
