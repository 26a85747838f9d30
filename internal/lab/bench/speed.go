package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/notice"
)

const (
	backlog     = 20_000
	concurrency = 500
	batchSize   = 1000
)

// workload is a backlog, how many of its texts may be in flight, and how long the gateway takes for each.
type workload struct {
	notices, concurrency int
	latency              time.Duration
}

func (w workload) setting() string { return fmt.Sprint("SENDONCE_CONCURRENCY=", w.concurrency) }

var (
	burst      = workload{backlog, concurrency, gatewayLatency}
	concurrent = burst.setting()
)

func (l *lab) drain() {
	compare("a second",
		contender{"baseline", on(l.riverDatabase, func(d *database) float64 { d.offerBare(backlog); return d.drainToStub(l.baseline) })},
		contender{"sendonce", l.onNewDatabase((*database).drainOurs)})
}

func (l *lab) onNewDatabase(measure func(*database) float64) func() float64 {
	return on(l.newDatabase, measure)
}

func on(create func() *database, measure func(*database) float64) func() float64 {
	return func() float64 {
		d := create()
		defer d.drop()
		return measure(d)
	}
}

func (d *database) offerBare(count int) {
	jobs := get(river.NewClient(riverpgxv5.New(d.pool), &river.Config{Schema: postgres.Schema}))
	for notices := range slices.Chunk(d.newNotices(count), batchSize) {
		batch := make([]river.InsertManyParams, len(notices))
		for i, n := range notices {
			batch[i].Args = bareArgs{To: n.To, Text: n.Text}
		}
		get(jobs.InsertMany(d.ctx, batch))
	}
}

func (d *database) drainOurs() float64 {
	d.offer(backlog)
	return d.drainOffered()
}

func (d *database) drainOffered(settings ...string) float64 {
	rate := d.drainToStub(d.sendonce, settings...)
	if open := d.count(`SELECT count(*) FROM sendonce.open`); open > 0 {
		must(fmt.Errorf("%d notices were left open", open))
	}
	return rate
}

func (d *database) drainToStub(program []string, settings ...string) float64 {
	gateway := &stub{}
	server := httptest.NewServer(gateway)
	defer server.Close()
	defer d.start(program, server.URL, append([]string{concurrent}, settings...)...).stop()
	d.until(func() bool { return gateway.count() == backlog })
	return gateway.rate()
}

func (l *lab) latency() {
	overHTTP := func(_ *database, p process, n notice.Notice) {
		must(l.request(http.MethodPost, p.url+"/v1/notices", get(json.Marshal(n))))
	}
	compare("ms at p99",
		contender{"baseline, River's defaults", l.waitAtP99(l.baseline, overHTTP)},
		contender{"sendonce, its defaults", l.waitAtP99(l.sendonce, overHTTP)})
}

// sqlDoor measures the door that announces nothing, whose notices wait for River's poll.
func (l *lab) sqlDoor() {
	compare("ms at p99", contender{"sendonce, by SQL", l.waitAtP99(l.sendonce, func(d *database, _ process, n notice.Notice) {
		get(enqueue.Tx(l.ctx, d.pool, n))
	})})
}

// warmUp is the offers of a process's first two seconds, in which it opens its connections.
const warmUp = 100

// waitAtP99 measures from each offer to its post, at 50 a second.
func (l *lab) waitAtP99(program []string, offer func(*database, process, notice.Notice)) func() float64 {
	return l.onNewDatabase(func(d *database) float64 {
		gateway := &stub{}
		server := httptest.NewServer(gateway)
		defer server.Close()
		p := d.start(program, server.URL)
		defer p.stop()

		notices := l.newNotices(warmUp + 1000)
		offered := make([]time.Time, len(notices))
		var offers sync.WaitGroup
		tick := time.NewTicker(time.Second / 50)
		defer tick.Stop()
		for i, n := range notices {
			<-tick.C
			offered[i] = time.Now()
			offers.Go(func() { offer(d, p, n) })
		}
		offers.Wait()
		l.until(func() bool { return gateway.count() == len(notices) })

		waits := make([]float64, len(notices))
		for i, n := range notices {
			waits[i] = gateway.arrival(n.Text).Sub(offered[i]).Seconds() * 1000
		}
		waits = waits[warmUp:]
		fmt.Printf("a round's median: %.1f ms\n", quantile(waits, 0.5))
		return quantile(waits, 0.99)
	})
}

func (l *lab) intake() {
	const clients, batches = 2, 25
	compare("a second", contender{"sendonce, --no-work", l.onNewDatabase(func(d *database) float64 {
		p := d.start(append(l.sendonce[:2:2], "--no-work"), "http://127.0.0.1:1")
		defer p.stop()
		bodies := make(chan []byte, clients*batches)
		for range cap(bodies) {
			bodies <- get(json.Marshal(map[string][]notice.Notice{"notices": l.newNotices(batchSize)}))
		}
		close(bodies)

		started := time.Now()
		var posts sync.WaitGroup
		for range clients {
			posts.Go(func() {
				for body := range bodies {
					must(l.request(http.MethodPost, p.url+"/v1/notices/batch", body))
				}
			})
		}
		posts.Wait()
		took := time.Since(started)
		return float64(d.count(`SELECT count(*) FROM sendonce.notice`)) / took.Seconds()
	})})
}

// forgetReceipts makes every notice unconfirmed, as if no answer had come.
const forgetReceipts = `
	INSERT INTO sendonce.open (seq, job_id, ready_at, poster, attempts, state, channel, brand, twin)
	SELECT seq, job_id, created_at, poster, attempts, 'unconfirmed', channel, brand, int8send(seq) FROM sendonce.closed;
	INSERT INTO sendonce.doubt (seq, first_post_at, last_post_at, due_at, spent, twin, doubts)
	SELECT seq, first_post_at, last_post_at, now(), 1, int8send(seq), '{1}' FROM sendonce.outcome;
	TRUNCATE sendonce.outcome, sendonce.follow_up, sendonce.total, sendonce.total_change`

// reconcile lets the gateway return just after a pass has begun to fail, which is close to the worst moment.
func (l *lab) reconcile() {
	const doubts = 10_000
	d := l.newDatabase()
	defer d.drop()
	sim := simulator.New(simulator.Options{Latency: gatewayLatency})
	server := httptest.NewServer(sim)
	defer server.Close()
	defer sim.Close()

	d.offer(doubts)
	sending := d.start(l.sendonce, server.URL, concurrent)
	l.until(func() bool { return sim.MessageCount() == doubts })
	sending.stop()
	d.exec(forgetReceipts)

	sim.SetReadHook(func(simulator.Request) simulator.ReadFault {
		return simulator.ReadFault{Status: http.StatusTooManyRequests}
	})
	defer d.start(l.sendonce, server.URL).stop()
	time.Sleep(20 * time.Second)
	fmt.Printf("lookups during 20 s of 429s: %d\n", sim.Reads())
	sim.SetReadHook(nil)
	returned := time.Now()
	l.until(func() bool { return d.count(`SELECT count(*) FROM sendonce.outcome`) == doubts })
	fmt.Printf("%d unconfirmed notices reconciled %.1f s after the gateway's return\n", doubts, time.Since(returned).Seconds())
}
