package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const routes = 10

// withBrands returns the setting for that many brands, each with a route and a spare.
func (l *lab) withBrands(brands int) string {
	var file strings.Builder
	file.WriteString("routes:\n")
	for i := range routes {
		account := simulator.Account(i + 1)
		fmt.Fprintf(&file, "  route%d: {gateway: twilio, base_url: '${TWILIO_BASE_URL}', account_sid: %s, auth_token: %s, from: '+120255501%02d'}\n",
			i, account.AccountSID, account.AuthToken, i+1)
	}
	file.WriteString("brands:\n")
	for i := range brands {
		fmt.Fprintf(&file, "  brand%d: {routes: [route%d, route%d]}\n", i, i%routes, (i+1)%routes)
	}
	path := filepath.Join(l.dir, fmt.Sprint(brands, "-brands.yaml"))
	must(os.WriteFile(path, []byte(file.String()), 0o600))
	return "SENDONCE_CONFIG=" + path
}

// brands drains one backlog that is spread over many brands.
func (l *lab) brands() {
	const brands = 20
	compare("a second", contender{"one brand", l.onNewDatabase((*database).drainOurs)},
		contender{"20 brands on 10 routes", l.onNewDatabase(func(d *database) float64 {
			d.offerEach(func(i int, n *notice.Notice) { n.Brand = fmt.Sprint("brand", i%brands) })
			// The setting is for each route, so the posts in flight are as many as with one.
			return d.drainOffered(l.withBrands(brands), fmt.Sprint("SENDONCE_CONCURRENCY=", concurrency/routes))
		})})
}

// idle weighs a process that has nothing to send.
func (l *lab) idle() {
	// A connection may report its transactions ten seconds late.
	const startUp, watch = 12 * time.Second, 30 * time.Second
	const transactions = `SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()`
	for _, brands := range []int{10, 200} {
		d, server := l.newDatabase(), httptest.NewServer(&stub{})
		p := d.start(l.sendonce, server.URL, l.withBrands(brands))
		time.Sleep(startUp)
		committed, before, own := d.count(transactions), d.used(), p.cpuSeconds()
		time.Sleep(watch)
		fmt.Printf("%d brands on %d routes: %.0f transactions a second, %.1f%% of a core in Postgres and %.1f%% in the program\n", brands, routes,
			float64(d.count(transactions)-committed)/watch.Seconds(), (d.used()[inPostgres]-before[inPostgres])/1e4/watch.Seconds(), 100*(p.cpuSeconds()-own)/watch.Seconds())
		p.stop()
		server.Close()
		d.drop()
	}
}
