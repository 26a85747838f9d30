package main

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

const (
	countDelivered     = `SELECT count(*) FROM sendonce.outcome WHERE state = 'delivered'`
	countBareDelivered = `SELECT count(*) FROM status WHERE status = 'delivered'`
)

// callbacks drains a backlog until each text's two signed callbacks have been stored and answered.
func (l *lab) callbacks() { l.callbacksWithFlush(0) }

// slowDisk is callbacks where a commit takes as long as on a network disk, or with a synchronous replica.
func (l *lab) slowDisk() { l.callbacksWithFlush(2 * time.Millisecond) }

func (l *lab) callbacksWithFlush(delay time.Duration) {
	compare("a second",
		contender{"baseline", on(l.riverDatabase, func(d *database) float64 {
			d.offerBare(backlog)
			d.slowFlushes(delay)
			return d.drainWithCallbacks(burst, l.baseline, countBareDelivered)
		})},
		contender{"sendonce", l.onNewDatabase(func(d *database) float64 {
			d.offer(backlog)
			d.slowFlushes(delay)
			return d.drainWithCallbacks(burst, l.sendonce, countDelivered)
		})})
}

func (d *database) drainWithCallbacks(w workload, program []string, countStored string) float64 {
	statuses := &statusSender{due: make(chan posted, w.notices), texts: int64(w.notices), answered: make(chan time.Time, 1)}
	defer close(statuses.due)
	// The gateway calls back on as many connections as the contenders may have posts in flight.
	transport := &http.Transport{MaxIdleConnsPerHost: w.concurrency}
	defer transport.CloseIdleConnections()
	for range w.concurrency {
		go statuses.run(d.lab, transport)
	}
	gateway := &stub{statuses: statuses, latency: w.latency}
	server := httptest.NewServer(gateway)
	defer server.Close()
	p := d.start(program, server.URL, w.setting(), "SENDONCE_PUBLIC_URL=$SELF")
	defer p.stop()
	finished := <-statuses.answered
	if delivered := d.count(countStored); delivered != w.notices {
		must(fmt.Errorf("only %d texts are stored as delivered", delivered))
	}
	return float64(w.notices) / finished.Sub(gateway.began()).Seconds()
}

type posted struct{ callback, sid, to string }

// statusSender calls back "sent" and then "delivered" for each post, as Twilio does.
type statusSender struct {
	due   chan posted
	texts int64
	done  atomic.Int64
	// answered gets the time of the backlog's last answer.
	answered chan time.Time
}

func (s *statusSender) run(l *lab, transport *http.Transport) {
	for message := range s.due {
		address, _, _ := strings.Cut(message.callback, "#")
		for _, status := range []string{"sent", "delivered"} {
			form := url.Values{
				"AccountSid": {simulator.AccountSID}, "ApiVersion": {"2010-04-01"}, "From": {simulator.From}, "To": {message.to},
				"MessageSid": {message.sid}, "MessageStatus": {status}, "SmsSid": {message.sid}, "SmsStatus": {status},
			}
			request := get(http.NewRequestWithContext(l.ctx, http.MethodPost, address, strings.NewReader(form.Encode())))
			request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Twilio-Signature": {sign(address, form)}}
			response, err := transport.RoundTrip(request)
			must(err)
			if must(response.Body.Close()); response.StatusCode != http.StatusNoContent {
				must(fmt.Errorf("a callback got %s", response.Status))
			}
		}
		if s.done.Add(1) == s.texts {
			s.answered <- time.Now()
		}
	}
}

func sign(address string, form url.Values) string {
	mac := hmac.New(sha1.New, []byte(simulator.AuthToken))
	mac.Write([]byte(address))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		mac.Write([]byte(name + form.Get(name)))
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// slowFlushes adds the delay to each flush of the connections that are opened from now on.
func (d *database) slowFlushes(delay time.Duration) {
	d.exec(fmt.Sprintf(`ALTER DATABASE %[1]s SET commit_delay = %[2]d; ALTER DATABASE %[1]s SET commit_siblings = 0`, d.name, delay.Microseconds()))
}
