package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

// commits measures what an offer costs the shop's own transactions. The commit_delay stands in for a slow
// disk: commits that may share a flush keep their rate, and those that take turns lose it.
func (l *lab) commits() {
	const clients, lasting = 32, 5 * time.Second
	rate := func(withOffer bool) func() float64 {
		return l.onNewDatabase(func(d *database) float64 {
			d.exec(`CREATE TABLE shipment (id text PRIMARY KEY)`)
			conns := make([]*pgx.Conn, clients)
			for i := range conns {
				conns[i] = get(pgx.Connect(l.ctx, d.url))
				defer conns[i].Close(l.ctx)
				get(conns[i].Exec(l.ctx, fmt.Sprintf(`SET commit_delay = %d; SET commit_siblings = 0`, commitDelay.Microseconds())))
			}
			var committed, orders atomic.Int64
			ship := func(tx pgx.Tx) error {
				order := orders.Add(1)
				n := notice.Notice{ID: fmt.Sprint("shipped-", order), To: fmt.Sprint("+1202", 2_000_000+order), Text: "Your order has shipped."}
				_, err := tx.Exec(l.ctx, `INSERT INTO shipment VALUES ($1)`, n.ID)
				if err == nil && withOffer {
					_, err = enqueue.Tx(l.ctx, tx, n)
				}
				return err
			}
			// A session's first offer compiles the function, which a shop's pool does once.
			from := time.Now().Add(2 * time.Second)
			var shops sync.WaitGroup
			for _, conn := range conns {
				shops.Go(func() {
					for time.Since(from) < lasting {
						must(pgx.BeginFunc(l.ctx, conn, ship))
						if elapsed := time.Since(from); elapsed > 0 && elapsed < lasting {
							committed.Add(1)
						}
					}
				})
			}
			shops.Wait()
			return float64(committed.Load()) / lasting.Seconds()
		})
	}
	compare("commits a second", contender{"a bare insert", rate(false)}, contender{"the insert and an offer", rate(true)})
}

// batches measures the peak memory of a working replica while forty clients post a full batch each, at once.
func (l *lab) batches() {
	const clients = 40
	for _, load := range []struct {
		name string
		// text and padding are in each notice's JSON.
		text, padding string
	}{
		{"1,600 letters", strings.Repeat("a", notice.MaxTextLength), ""},
		{"1,600 escaped emoji, in 32 MB", strings.Repeat(`\ud83d\udce6`, notice.MaxTextLength), strings.Repeat(" ", 13_000)},
		{"one oversized text of 32 MB", "", ""},
	} {
		d, server := l.newDatabase(), httptest.NewServer(&stub{})
		p := d.start(l.sendonce, server.URL)
		rest := []byte(`,"text":"` + load.text + `"` + load.padding + `}`)
		count := 1000
		if load.text == "" {
			rest, count = []byte(`,"text":"`+strings.Repeat("a", 32_000_000)+`"}`), 1
		}
		var refusals atomic.Int64
		var posts sync.WaitGroup
		started := time.Now()
		for range clients {
			notices := l.newNotices(count)
			posts.Go(func() {
				for !l.postBatch(p, notices, rest) {
					refusals.Add(1)
					time.Sleep(time.Second)
				}
			})
		}
		posts.Wait()
		fmt.Printf("%-30s at most %d MB resident; %d stored in %.0f s, after %d answers of 503\n", load.name,
			p.peakResidentMB(), d.count(`SELECT count(*) FROM sendonce.notice`), time.Since(started).Seconds(), refusals.Load())
		p.stop()
		server.Close()
		d.drop()
	}
}

// postBatch ends each notice's JSON with rest, which the clients share. It returns false for a 503.
func (l *lab) postBatch(p process, notices []notice.Notice, rest []byte) bool {
	var parts []io.Reader
	var length int64
	add := func(part []byte) { parts, length = append(parts, bytes.NewReader(part)), length+int64(len(part)) }
	before := `{"notices":[`
	for _, n := range notices {
		add(fmt.Appendf(nil, `%s{"id":%s,"to":%s`, before, get(json.Marshal(n.ID)), get(json.Marshal(n.To))))
		add(rest)
		before = ","
	}
	add([]byte(`]}`))
	request := get(http.NewRequestWithContext(l.ctx, http.MethodPost, p.url+"/v1/notices/batch", io.MultiReader(parts...)))
	request.ContentLength = length
	request.Header.Set("Authorization", "Bearer "+secret)
	response, err := http.DefaultClient.Do(request)
	must(err)
	defer func() { _ = response.Body.Close() }()
	get(io.Copy(io.Discard, response.Body))
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusServiceUnavailable {
		must(fmt.Errorf("a batch was answered with %s", response.Status))
	}
	return response.StatusCode == http.StatusOK
}
