package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// offerEach offers a backlog after that change to each of its notices.
func (d *database) offerEach(change func(i int, n *notice.Notice)) {
	notices := d.newNotices(backlog)
	for i := range notices {
		change(i, &notices[i])
	}
	for _, result := range get(enqueue.ManyTx(d.ctx, d.pool, notices)) {
		if result.Status != enqueue.Created {
			must(fmt.Errorf("%s is %s: %s", result.ID, result.Status, result.Problem))
		}
	}
}

// features weighs the offer and the sending of a notice that uses one feature more or less than a plain one.
func (l *lab) features() {
	with := func(name string, change func(int, *notice.Notice), settings ...string) contender {
		return contender{name, l.onNewDatabase(func(d *database) float64 {
			before := d.used()
			d.offerEach(change)
			d.drainOffered(settings...)
			return (d.used()[inBoth] - before[inBoth]) / backlog
		})}
	}
	plain := func(int, *notice.Notice) {}
	compare("µs in both", with("plain", plain),
		with("no limits", plain, "SENDONCE_CUSTOMER_LIMIT=off", "SENDONCE_SAME_TEXT_LIMIT=off"),
		with("a daily limit", plain, "SENDONCE_DAILY_LIMIT=1000000"),
		with("a parcel", func(i int, n *notice.Notice) { n.Parcel = fmt.Sprint("parcel-", i) }),
		with("an order and its time", func(i int, n *notice.Notice) {
			n.Order, n.OccurredAt, n.TimeZone = fmt.Sprint("#", i), notice.At(time.Now()), "America/New_York"
		}),
		with("numbers abroad", func(i int, n *notice.Notice) {
			n.To = []string{"+44740", "+3361", "+491512", "+55119"}[i%4] + n.To[len(n.To)-7:]
			if i%4 == 3 {
				n.To += "0"
			}
		}),
		with("four texts to a phone", func(i int, n *notice.Notice) { n.To = fmt.Sprint("+1202", 2_000_000+i/4) }),
		with("a template", func(i int, n *notice.Notice) {
			n.Text, n.Template = "", "shipped"
			n.Data = notice.Data(get(json.Marshal(map[string]string{
				"first_name": "Sam", "order": fmt.Sprint("#", i), "carrier": "UPS", "tracking_number": "", "tracking_url": fmt.Sprint("https://shop.example/t/", i),
			})))
		}, "SENDONCE_TEMPLATES=examples/templates"))
}

// urgent measures from the offer of an urgent notice to its post, behind a backlog that goes at ten texts a second.
func (l *lab) urgent() {
	compare("ms", contender{"an urgent notice", l.onNewDatabase(func(d *database) float64 {
		gateway := &stub{}
		server := httptest.NewServer(gateway)
		defer server.Close()
		d.offer(backlog)
		defer d.start(l.sendonce, server.URL, "SENDONCE_RATE=10").stop()
		l.until(func() bool { return gateway.count() >= 30 })
		n, offered := l.newNotices(1)[0], time.Now()
		n.Priority = notice.High
		get(enqueue.Tx(l.ctx, d.pool, n))
		l.until(func() bool { return !gateway.arrival(n.Text).IsZero() })
		return gateway.arrival(n.Text).Sub(offered).Seconds() * 1000
	})})
}

// erasure weighs notices that were really sent and delivered, before and after they lose what is personal.
func (l *lab) erasure() {
	d := l.newDatabase()
	defer d.drop()
	d.offer(backlog)
	d.drainWithCallbacks(burst, l.sendonce, countDelivered)
	// By the time of its erasure, a notice has its price and is due for nothing.
	d.exec(`UPDATE sendonce.outcome SET price = 0.0079, currency = 'USD'; TRUNCATE sendonce.follow_up`)
	weigh := func(when string) {
		d.exec(`VACUUM FULL sendonce.notice, sendonce.outcome, sendonce.event`)
		fmt.Printf("%s: %d bytes a notice, %d of them in indexes\n", when,
			d.keptBytes(`pg_total_relation_size`)/backlog, d.keptBytes(`pg_indexes_size`)/backlog)
	}
	weigh("delivered")
	get(customer.Of(ledger.New(d.pool, lifecycle.Timing{})).EraseOld(l.ctx, 0, backlog))
	weigh("erased")
}
