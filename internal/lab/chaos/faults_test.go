//go:build chaos

package chaos

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
)

// fault strikes at random, once in each period. It mends what it broke before it returns.
type fault struct {
	period time.Duration
	strike func(context.Context, *rand.Rand)
}

func (f fault) repeat(ctx context.Context, random *rand.Rand) {
	for {
		before := between(random, f.period/5, f.period*4/5)
		if !sleep(ctx, before) {
			return
		}
		f.strike(ctx, random)
		sleep(ctx, f.period-before)
	}
}

// faults run side by side, so they overlap.
func (r *run) faults(span time.Duration) []fault {
	jobs, err := river.NewClient(riverpgxv5.New(r.pool), &river.Config{Schema: postgres.Schema})
	require.NoError(r.t, err)
	faults := []fault{
		{7 * time.Second, r.kill},
		{6 * time.Second, r.freeze},
		{4 * time.Second, r.upsetPostgres},
		{max(25*time.Second, span/6), r.outage},
		{span / 3, r.reconfigure},
		{500 * time.Millisecond, r.spoilMail},
		{100 * time.Millisecond, r.offerOld},
		{5 * time.Second, r.flood},
		{2 * time.Second, r.tellParcel},
		{2 * time.Second, r.withdraw},
		{time.Second, r.fulfil},
		{4 * time.Second, r.overrun},
		{15 * time.Second, r.mailOutage},
		{100 * time.Millisecond, func(ctx context.Context, random *rand.Rand) { r.meddle(ctx, random, jobs) }},
	}
	if r.autoResends == 0 {
		for _, act := range []func(context.Context, *rand.Rand){r.resolveAbsent, r.resolveSent, r.resend, r.resend, r.cancelInDoubt} {
			faults = append(faults, fault{200 * time.Millisecond, act})
		}
	}
	return faults
}

func (r *run) kill(_ context.Context, random *rand.Rand) {
	if process := r.replicas[random.IntN(len(r.replicas))].serving.Load(); process != nil && process.Kill() == nil {
		r.count("sigkill")
	}
}

func (r *run) freeze(ctx context.Context, random *rand.Rand) {
	victim, length := r.replicas[random.IntN(len(r.replicas))], between(random, attemptTimeout/2, longestFreeze)
	if process := victim.serving.Load(); process != nil && process.Signal(syscall.SIGSTOP) == nil {
		r.count("sigstop")
		victim.frozen.Store(true)
		defer victim.frozen.Store(false)
		sleep(ctx, length)
		_ = process.Signal(syscall.SIGCONT) // It may have been killed meanwhile.
	}
}

// outage flaps: the gateway comes back twice, and each time fails again just as sending resumes.
func (r *run) outage(ctx context.Context, random *rand.Rand) {
	for range 3 {
		r.weather.outage.Store(true)
		r.count("outage")
		sleep(ctx, between(random, time.Second, 3*time.Second))
		r.weather.outage.Store(false)
		sleep(ctx, between(random, time.Second, 3*time.Second))
	}
}

// meddle retries or deletes a recent job, with the calls that River UI makes.
func (r *run) meddle(ctx context.Context, random *rand.Rand, jobs *river.Client[pgx.Tx]) {
	states := [][]string{{"available", "retryable", "scheduled"}, {"cancelled"}, {"completed"}}
	state, skip, retry := random.IntN(len(states)), random.IntN(5), random.IntN(2) == 0
	var id int64
	if r.pool.QueryRow(ctx, `SELECT id FROM sendonce.river_job WHERE kind = $1 AND state = ANY($2::text[]::sendonce.river_job_state[])
		ORDER BY id DESC OFFSET $3 LIMIT 1`, rivertable.SendKind, states[state], skip).Scan(&id) != nil {
		return // There is no such job, or Postgres is down.
	}
	name, act := "job_deleted", jobs.JobDelete
	if retry {
		name, act = "job_retried", jobs.JobRetry
	}
	if state == 0 {
		name = "live_" + name
	}
	if _, err := act(ctx, id); err == nil {
		r.count(name)
	}
}

func (r *run) count(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fired[name]++
}

func (r *run) counts() map[string]int {
	counts := r.sim.FaultCounts()
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(counts, r.fired)
	return counts
}

func (r *run) unfired() []string {
	counts := r.counts()
	names := r.weather.names()
	for _, spoiled := range mailFaults {
		names = append(names, spoiled.name)
	}
	if r.protocol == simulator.Twilio {
		names = append(names, "stop_by_webhook")
	}
	// An outage that falls within a catch-up moves nothing.
	if r.spare && !slices.ContainsFunc(r.sim.Messages(), func(m simulator.Message) bool { return m.Protocol == simulator.Bird && !m.Injected }) {
		names = append(names, "text_by_spare")
	}
	if r.rollbacksDue > 0 {
		names = append(names, "offer_after_rollback")
	}
	if r.autoResends == 0 {
		names = append(names, "resolve_absent_refused", "resolve_sent_refused", "resend_done", "cancel_done")
	}
	return slices.DeleteFunc(append(names,
		"sigkill", "sigstop", "postgres_crash", "outage", "job_retried", "job_deleted", "live_job_retried", "live_job_deleted",
		"offer_http", "offer_tx", "offer_unanswered", "offer_twice", "offer_old", "flood", "story", "withdrawn", "upset_in_catch_up", "twin", "cancel",
		"shopify_update_created", "template", landline.Name, "stop_by_log", "mail_outage",
		"sender_changed", "brand_renamed", "old_name_back", "stop_to_retired", "opt_out_of_brand", "opt_out_of_all", "order_under_new_name",
	), func(name string) bool { return counts[name] > 0 })
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}
