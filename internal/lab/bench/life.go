package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/notice"
)

// life weighs all that a notice costs: it is offered in a batch, it is sent, and its two callbacks are stored.
func (l *lab) life() { l.weigh(burst) }

// steady is life on default settings, with a gateway that takes as long as a real one.
func (l *lab) steady() {
	l.weigh(workload{notices: 10_000, concurrency: 100, latency: 200 * time.Millisecond})
}

// trickle is life with so few texts at a time that they seldom share a statement.
func (l *lab) trickle() { l.weigh(workload{notices: 2000, concurrency: 4, latency: gatewayLatency}) }

func (l *lab) weigh(w workload) {
	lives := []struct {
		name   string
		create func() *database
		live   func(*database)
		used   [len(resources)][]float64
	}{
		{name: "baseline", create: l.riverDatabase, live: func(d *database) {
			d.offerBare(w.notices)
			d.drainWithCallbacks(w, l.baseline, countBareDelivered)
		}},
		{name: "sendonce, offered by HTTP", create: l.newDatabase, live: func(d *database) {
			d.offerOverHTTP(w.notices)
			d.drainWithCallbacks(w, l.sendonce, countDelivered)
		}},
		{name: "sendonce, offered by Go", create: l.newDatabase, live: func(d *database) {
			d.offer(w.notices)
			d.drainWithCallbacks(w, l.sendonce, countDelivered)
		}},
	}
	for range *rounds {
		for i := range lives {
			d := lives[i].create()
			d.exec(`CHECKPOINT`)
			listStatements := d.watchStatements(w.notices)
			before := d.used()
			lives[i].live(d)
			for r, after := range d.used() {
				lives[i].used[r] = append(lives[i].used[r], (after-before[r])/float64(w.notices))
			}
			listStatements()
			d.drop()
		}
	}
	for r, unit := range resources {
		for _, life := range lives {
			printMedian(life.name, unit, life.used[r], lives[0].used[r])
		}
	}
}

func (d *database) offerOverHTTP(count int) {
	p := d.start(append(d.sendonce[:2:2], "--no-work"), "http://127.0.0.1:1")
	defer p.stop()
	for batch := range slices.Chunk(d.newNotices(count), batchSize) {
		must(d.request(http.MethodPost, p.url+"/v1/notices/batch", get(json.Marshal(map[string][]notice.Notice{"notices": batch}))))
	}
}

var resources = [...]string{"µs in Postgres", "µs in the program", "µs in both", "bytes of WAL"}

const inPostgres, inBoth, walBytes = 0, 2, 3

// used is how much of each resource has gone so far. A program counts once it has stopped.
func (d *database) used() [len(resources)]float64 {
	var postmaster int
	var wal float64
	must(d.admin.QueryRow(d.ctx, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::integer, pg_current_wal_insert_lsn() - '0/0'`).Scan(&postmaster, &wal))
	server, program := familySeconds(postmaster)*1e6, float64(d.programTime.Microseconds())
	return [...]float64{server, program, server + program, wal}
}

// familySeconds is the processor time of a process and all its children, living or not.
func familySeconds(parent int) float64 {
	children := func() string { return get(proc(parent, fmt.Sprintf("task/%d/children", parent))) }
	for {
		living := children()
		total := get(cpuSeconds(parent))
		for child := range strings.FieldsSeq(living) {
			seconds, _ := cpuSeconds(get(strconv.Atoi(child))) // If it has ended, all is read again.
			total += seconds
		}
		if children() == living {
			return total
		}
	}
}

// watchStatements returns a function that lists the costliest statements since, if -statements is set. It divides their costs by share.
func (d *database) watchStatements(share int) (list func()) {
	if !*statements {
		return func() {}
	}
	d.exec(`CREATE EXTENSION IF NOT EXISTS pg_stat_statements; SELECT pg_stat_statements_reset()`)
	return func() {
		rows, _ := d.pool.Query(d.ctx, `SELECT format('%9s µs %5s B %6s calls  %s', round(total_exec_time::numeric * 1000 / $1, 1), round(wal_bytes / $1), calls,
			left(regexp_replace(query, '\s+', ' ', 'g'), 110)) FROM pg_stat_statements ORDER BY total_exec_time DESC LIMIT 10`, share)
		fmt.Println(strings.Join(get(pgx.CollectRows(rows, pgx.RowTo[string])), "\n") + "\n")
	}
}
