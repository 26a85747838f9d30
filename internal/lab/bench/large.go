package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/worklist"
)

func (l *lab) large() {
	d := l.largeLedger()
	compare("a second", contender{"empty ledger", l.onNewDatabase((*database).drainOurs)}, contender{"large ledger", func() float64 {
		// Each round starts as the empty ledger's does, with no old jobs and no polls due.
		defer d.exec(`TRUNCATE sendonce.river_job; UPDATE sendonce.outcome SET listed_as = state WHERE state = 'accepted' AND seq IN (SELECT seq FROM sendonce.follow_up);
			TRUNCATE sendonce.follow_up`)
		return d.drainOurs()
	}})
	// Bounds such as 7d fall in the middle of a day, whose notices the report must then read one by one.
	d.timeReads([]string{"status", "report", "report --by day,brand,country,route --csv", "report --by day --since 20d --until 7d"}, []string{
		"/metrics", "/", "/notices", "/notices?state=delivered", "/notices?state=accepted", "/notices?state=not_sent", "/notices/shipped-1000042-1",
		"/search?q=shipped-1000042-1", "/search?q=shipped-10", "/search?q=1000042", "/search?q=%2B1+(202)+210-4729", "/v1/notices?prefix=shipped-&state=unconfirmed",
		"/v1/report?by=day,brand", "/cost",
	})
}

// seedCrowd adds that many pending notices with their jobs, and makes as many closed ones due for a poll.
const seedCrowd = `
	INSERT INTO sendonce.follow_up (seq, due_at, task) SELECT seq, closed_at, 'poll' FROM sendonce.outcome WHERE state = 'delivered' ORDER BY seq DESC LIMIT %[1]d;
	WITH content AS (
		INSERT INTO sendonce.notice (seq, id, channel, brand, recipient, body, order_number, fresh_from)
		SELECT nextval('sendonce.notice_seq'), 'waiting-' || n, 'sms', 'default', '+1303' || 2000000 + n, 'Your order has shipped.', n, now() FROM generate_series(1, %[1]d) n
		RETURNING seq, id, nextval('sendonce.river_job_id_seq') AS job_id
	), opened AS (
		INSERT INTO sendonce.open (seq, job_id, ready_at, channel, brand) SELECT seq, job_id, now(), 'sms', 'default' FROM content
	) INSERT INTO sendonce.river_job (id, kind, queue, args) SELECT job_id, 'send_notice', 'send', jsonb_build_object('notice_id', id) FROM content`

// crowded times what is read again and again, when a fifth as many notices as have closed are pending, and as many have a poll due.
func (l *lab) crowded() {
	d := l.largeLedger()
	d.exec(fmt.Sprintf(seedCrowd, *closed/5))
	d.exec(`VACUUM ANALYZE sendonce.open, sendonce.follow_up, sendonce.river_job`)
	d.timeReads([]string{"status"}, []string{"/metrics", "/notices", "/notices?state=pending", "/notices?state=accepted"})

	book, all := ledger.New(d.pool, lifecycle.Timing{AttemptTimeout: 2 * time.Second, ExpireAfter: 48 * time.Hour}), worklist.Accounts{}
	timed("find overdue notices", func() { get(worklist.Of(book).Overdue(l.ctx, 1000)) })
	timed("check 1,000 pending notices", func() { _, _, err := worklist.Of(book).ScanPending(l.ctx, worklist.Scan{Limit: 1000}); must(err) })
	timed("list the waits for quiet hours", func() { get(worklist.Of(book).QuietWaits(l.ctx)) })
	timed("claim unconfirmed notices", func() { get(worklist.Of(book).ClaimUnconfirmed(l.ctx, all, 100, time.Minute)) })
	timed("list 1,000 polls", func() { get(worklist.Of(book).Polls(l.ctx, all, time.Minute, 1000)) })
	timed("claim 100 polls", func() { get(worklist.Of(book).ClaimFollowUps(l.ctx, lifecycle.Poll, all, 100, time.Minute)) })
	timed("find that no review is due", func() { get(worklist.Of(book).ClaimFollowUps(l.ctx, lifecycle.Review, all, 100, time.Minute)) })
	timed("erase 1,000 notices", func() { get(customer.Of(book).EraseOld(l.ctx, 0, 1000)) })
}

func (d *database) timeReads(commands, pages []string) {
	server := httptest.NewServer(&stub{})
	defer server.Close()
	p := d.start(append(d.sendonce[:2:2], "--no-work"), server.URL)
	defer p.stop()
	defer d.watchStatements(readings)()
	for _, line := range commands {
		timed("sendonce "+line, func() {
			command := exec.CommandContext(d.ctx, d.sendonce[0], strings.Fields(line)...)
			command.Env, command.Stderr = p.Env, os.Stderr
			must(command.Run())
		})
	}
	for _, path := range pages {
		timed(path, func() { must(d.request(http.MethodGet, p.url+path, nil)) })
	}
}

const readings = 9

func timed(name string, do func()) {
	times := make([]float64, readings)
	for i := range times {
		started := time.Now()
		do()
		times[i] = time.Since(started).Seconds() * 1000
	}
	fmt.Printf("%-52s fastest %5.1f ms, median %5.1f ms, slowest %5.1f ms\n", name, quantile(times, 0), quantile(times, 0.5), quantile(times, 1))
}
