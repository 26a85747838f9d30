package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// brands drains one backlog that is spread over many brands, each with a route and a spare.
func (l *lab) brands() {
	const brands, routes = 20, 10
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
	path := filepath.Join(l.dir, "brands.yaml")
	must(os.WriteFile(path, []byte(file.String()), 0o600))

	compare("a second", contender{"one brand", l.onNewDatabase((*database).drainOurs)},
		contender{"20 brands on 10 routes", l.onNewDatabase(func(d *database) float64 {
			notices := l.newNotices(backlog)
			for i := range notices {
				notices[i].Brand = fmt.Sprint("brand", i%brands)
			}
			get(enqueue.ManyTx(l.ctx, d.pool, notices))
			// The setting is for each route, so the posts in flight are as many as with one.
			return d.drainOffered("SENDONCE_CONFIG="+path, fmt.Sprint("SENDONCE_CONCURRENCY=", concurrency/routes))
		})})
}

// templates drains a backlog whose texts are all rendered from the example template.
func (l *lab) templates() {
	compare("a second", contender{"ready texts", l.onNewDatabase((*database).drainOurs)},
		contender{"a template", l.onNewDatabase(func(d *database) float64 {
			notices := l.newNotices(backlog)
			for i := range notices {
				notices[i].Text, notices[i].Template = "", "shipped"
				notices[i].Data = notice.Data(get(json.Marshal(map[string]string{
					"first_name": "Sam", "order": fmt.Sprint("#", i), "carrier": "UPS", "tracking_number": "", "tracking_url": fmt.Sprint("https://shop.example/t/", i),
				})))
			}
			get(enqueue.ManyTx(l.ctx, d.pool, notices))
			return d.drainOffered("SENDONCE_TEMPLATES=examples/templates")
		})})
}

// erasure weighs notices that were really sent and delivered, before and after they lose what is personal.
func (l *lab) erasure() {
	d := l.newDatabase()
	defer d.drop()
	d.offer(backlog)
	d.drainWithCallbacks(l.sendonce, countDelivered)
	// By the time of its erasure, a notice has its price and is due for nothing.
	d.exec(`UPDATE sendonce.outcome SET price = 0.0079, currency = 'USD'; TRUNCATE sendonce.follow_up`)
	weigh := func(when string) {
		d.exec(`VACUUM FULL sendonce.notice, sendonce.outcome, sendonce.event`)
		fmt.Printf("%s: %d bytes a notice, %d of them in indexes\n", when,
			d.keptBytes(`pg_total_relation_size`)/backlog, d.keptBytes(`pg_indexes_size`)/backlog)
	}
	weigh("delivered")
	get(ledger.New(d.pool, lifecycle.Timing{}).EraseOld(l.ctx, 0, backlog))
	weigh("erased")
}
