package main

import (
	_ "embed"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/migrations"
)

// releasedDump is a database as the last release left it.
const releasedDump = "internal/lab/compat/testdata/stored/026.sql"

//go:embed released.sql
var seedReleased string

//go:embed copy.sql
var copyLedger string

// upgrade migrates a large ledger of the last release while a shop ships. The benchmarks after it read the result.
func (l *lab) upgrade() {
	d := l.emptyDatabase()
	l.past = d
	d.exec(string(get(os.ReadFile(releasedDump))))
	d.pool.Reset() // The dump has changed its session's settings.
	d.exec(fmt.Sprintf("SET LOCAL bench.closed = %d;\n%s", *closed, seedReleased))
	d.exec(`VACUUM ANALYZE sendonce.notice`)
	d.exec(`CHECKPOINT`)
	fmt.Printf("%d closed notices took %d MB\n", *closed, d.count(`SELECT pg_total_relation_size('sendonce.notice') / 1000000`))

	var waits []float64
	var migrated atomic.Bool
	var shop sync.WaitGroup
	before, started := d.used(), time.Now()
	shop.Go(func() {
		for ; !migrated.Load(); time.Sleep(20 * time.Millisecond) {
			offered := time.Now()
			if result := get(enqueue.Tx(l.ctx, d.pool, l.newNotices(1)[0])); result.Status != enqueue.Created {
				must(fmt.Errorf("an offer during the upgrade was %s", result.Status))
			}
			waits = append(waits, time.Since(offered).Seconds()*1000)
		}
	})
	must(migrations.Up(l.ctx, d.url))
	took := time.Since(started)
	migrated.Store(true)
	shop.Wait()
	if stored := d.count(`SELECT count(*) FROM sendonce.notice`); stored != *closed+len(waits) {
		must(fmt.Errorf("%d of %d notices are stored", stored, *closed+len(waits)))
	}
	d.exec(`VACUUM ANALYZE sendonce.notice, sendonce.outcome, sendonce.total`)
	after := d.used()
	fmt.Printf("migrated in %.1f s; with the vacuum that follows, %.1f s of processor time in Postgres and %.0f MB of WAL\n",
		took.Seconds(), (after[inPostgres]-before[inPostgres])/1e6, (after[walBytes]-before[walBytes])/1e6)
	fmt.Printf("%d offers meanwhile: median %.1f ms, slowest %.1f ms\n", len(waits), quantile(waits, 0.5), quantile(waits, 1))
	fmt.Printf("they now take %d MB\n", d.keptBytes(`pg_total_relation_size`)/1e6)

	d.exec(`DELETE FROM sendonce.notice WHERE seq IN (SELECT seq FROM sendonce.open); TRUNCATE sendonce.open, sendonce.river_job`)
	// With no catch-up after the upgrade, the drains can begin at once.
	d.exec(`TRUNCATE sendonce.gap`)
	d.exec(`CHECKPOINT`)
}

func (l *lab) largeLedger() *database {
	if l.past == nil {
		l.upgrade()
	}
	if d := l.past; *copies > 1 && !l.copied {
		l.copied = true
		d.exec(fmt.Sprintf("SET LOCAL bench.copies = %d;\n%s", *copies, copyLedger))
		d.exec(`VACUUM ANALYZE sendonce.notice, sendonce.outcome, sendonce.total`)
		d.exec(`CHECKPOINT`)
		fmt.Printf("%d closed notices take %d MB\n", d.count(`SELECT count(*) FROM sendonce.outcome`), d.keptBytes(`pg_total_relation_size`)/1e6)
	}
	return l.past
}
