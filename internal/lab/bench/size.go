package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func (l *lab) footprint() {
	// Both end before the first status polls, a minute after the posts.
	const watch, idle = 20 * time.Second, 30 * time.Second
	for _, waiting := range []int{1000, 1_000_000} {
		d, gateway := l.newDatabase(), &stub{}
		server := httptest.NewServer(gateway)
		d.offer(waiting)
		p := d.start(l.sendonce, server.URL)
		time.Sleep(watch)
		fmt.Printf("backlog of %d: at most %d MB resident, %.0f sends a second\n", waiting, p.peakResidentMB(), gateway.rate())
		if gateway.count() == waiting {
			before := p.cpuSeconds()
			time.Sleep(idle)
			fmt.Printf("idle: %.2f%% of a core\n", 100*(p.cpuSeconds()-before)/idle.Seconds())
		}
		p.stop()
		server.Close()
		d.drop()
	}
}

func (p process) proc(file string) string {
	return string(get(os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.Process.Pid, file))))
}

func (p process) peakResidentMB() int {
	return get(strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(p.proc("status"))[1])) * 1024 / 1e6
}

func (p process) cpuSeconds() float64 {
	const ticksPerSecond = 100
	fields := strings.Fields(p.proc("stat"))
	return float64(get(strconv.Atoi(fields[13]))+get(strconv.Atoi(fields[14]))) / ticksPerSecond
}

// seedClosed writes a month of delivered notices, as wide as real ones, with their tally and their bill.
// They have 20 brands, 10 routes, 5 countries and 2 currencies, and one in a hundred has no price.
const seedClosed = `
	INSERT INTO sendonce.notice (seq, job_id, id, state, message_id, recipient, body, twin, gateway, account, attempts,
		created_at, fresh_from, ready_at, first_post_at, last_post_at, closed_at, brand, route, country, segments, price, currency, history)
	SELECT nextval('sendonce.notice_seq'), 0, 'shipped-' || 1000000 + n || '-1', 'delivered', 'SM' || md5(n::text),
		'+1202' || 2000000 + n::bigint * 104729 %% 8000000, 'Your order ' || n || ' has shipped, and should reach you within three days.',
		decode(md5(n::text), 'hex'), 'twilio', repeat('A', 34), 1, at, at, at, at, at, at,
		'brand-' || nullif(n %% 20, 0), 'route-' || nullif(route, 0), (ARRAY['US', 'CA', 'GB', 'FR', 'DE'])[1 + n / 200 %% 5], 1,
		CASE WHEN priced THEN 0.00790 END, CASE WHEN NOT priced THEN NULL WHEN route < 8 THEN 'USD' ELSE 'EUR' END,
		E'{"at":"2026-01-01T00:00:00.001Z","state":"sending","note":"Attempt 1: posting."}\n'
		'{"at":"2026-01-01T00:00:00.101Z","state":"accepted","note":"Accepted, by the gateway''s reply."}\n'
		'{"at":"2026-01-01T00:00:02.001Z","state":"delivered","note":"Delivered, by a status callback."}\n'
	FROM generate_series(1, %[1]d) n,
		LATERAL (SELECT now() - interval '29 days' * (1 - n / %[1]d.0), n / 20 %% 10, n %% 101 > 0) AS each (at, route, priced);
	INSERT INTO sendonce.tally
	SELECT CASE WHEN closed_at > now() - interval '25 hours' THEN date_bin('5 minutes', closed_at, 'epoch') ELSE 'epoch' END, state, reason, count(*)
	FROM sendonce.notice GROUP BY 1, 2, 3;
	INSERT INTO sendonce.bill_total (day, brand, country, route, currency, notices, delivered, undelivered, segments, price)
	SELECT (created_at AT TIME ZONE 'UTC')::date, coalesce(brand, 'default'), country, coalesce(route, 'default'), coalesce(currency, ''),
		count(*), count(*), 0, sum(segments), coalesce(sum(price), 0)
	FROM sendonce.notice GROUP BY 1, 2, 3, 4, 5`

func (l *lab) large() {
	d := l.newDatabase()
	defer d.drop()
	d.exec(fmt.Sprintf(seedClosed, *closed))
	d.exec(`VACUUM ANALYZE sendonce.notice, sendonce.bill_total`)
	d.exec(`CHECKPOINT`)
	fmt.Printf("%d closed notices take %d MB\n", *closed, d.count(`SELECT pg_total_relation_size('sendonce.notice') / 1000000`))

	compare("a second", contender{"empty ledger", l.onNewDatabase((*database).drainOurs)}, contender{"large ledger", func() float64 {
		// Each round starts as the empty ledger's does, with no old jobs and no polls due.
		d.exec(`TRUNCATE sendonce.river_job; UPDATE sendonce.notice SET due_at = NULL WHERE state = 'accepted' AND due_at IS NOT NULL`)
		return d.drainOurs()
	}})

	server := httptest.NewServer(&stub{})
	defer server.Close()
	p := d.start(l.sendonce, server.URL)
	defer p.stop()
	timed := func(name string, do func() error) {
		times := make([]float64, 9)
		for i := range times {
			started := time.Now()
			must(do())
			times[i] = time.Since(started).Seconds() * 1000
		}
		fmt.Printf("%-52s median %5.1f ms, slowest %5.1f ms\n", name, quantile(times, 0.5), quantile(times, 1))
	}
	for _, line := range commands {
		timed("sendonce "+line, func() error {
			command := exec.CommandContext(l.ctx, l.sendonce[0], strings.Fields(line)...)
			command.Env, command.Stderr = p.Env, os.Stderr
			return command.Run()
		})
	}
	for _, path := range pages {
		timed(path, func() error { return l.request(http.MethodGet, p.url+path, nil) })
	}
}

// Bounds such as 7d fall in the middle of a day, whose notices the report must then read one by one.
var commands = []string{"status", "report", "report --by day,brand,country,route --csv", "report --by day --since 20d --until 7d"}

var pages = []string{
	"/metrics", "/", "/notices", "/notices?state=delivered", "/notices?state=not_sent", "/notices/shipped-1000042-1",
	"/search?q=shipped-1000042-1", "/search?q=shipped-10", "/search?q=%2B1+(202)+210-4729", "/v1/notices?prefix=shipped-&state=unconfirmed",
	"/v1/report?by=day,brand", "/cost",
}
