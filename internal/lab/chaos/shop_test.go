//go:build chaos

package chaos

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/backoff"
	"github.com/sendonce/sendonce/notice"
)

const (
	offerers = 64
	// callsAtOnce bounds what the shop and its support ask of sendonce together, however many repeats are due.
	callsAtOnce = 24
	// The pause after a call that failed grows from the first to the longest.
	firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second
)

// order is a notice, and what the shop does with it.
type order struct {
	notice.Notice
	twice, cancel bool
	// stops makes its customer opt out, and afterStop marks that customer's next orders.
	stops, afterStop bool
	// data, if set, is offered with the template in place of the text, which is what they must come to.
	data                 string
	sendAfter, expiresIn time.Duration
	withdrawn            *Stop
	// repeated is told when it has been offered again after a rollback.
	repeated func(after Span)
}

// shipped uses the hundred fictional numbers of each area code.
func shipped(kind string, n int) notice.Notice {
	return notice.Notice{
		ID: fmt.Sprintf("%s-%d", kind, n), To: fmt.Sprintf("+1%03d55501%02d", 200+n/100%800, n%100),
		Text: fmt.Sprintf("Your %s %d has shipped.", kind, n),
	}
}

// offerAll spreads the notices evenly over the span, and returns once all are acknowledged.
func (r *run) offerAll(notices int, span time.Duration) {
	orders := make(chan order)
	var offering sync.WaitGroup
	for i := range offerers {
		offering.Go(func() {
			random := r.random(100 + i)
			for o := range orders {
				r.offer(o, random)
			}
		})
	}
	random, began := r.random(99), time.Now()
	var previous order
	for n := range notices {
		o := order{Notice: shipped("order", n), twice: random.IntN(10) == 0}
		if random.IntN(3) == 0 {
			o.Email = address(o.ID)
		}
		if random.IntN(3) == 0 {
			o.data = fmt.Sprintf(`{"order": %d, "tracking_number": ""}`, n)
		}
		switch kind := random.IntN(100); {
		case kind < 3 && previous.To != "":
			o.To, o.Text, o.data = previous.To, previous.Text, previous.data
			r.count("twin")
		case kind < 12 && previous.To != "":
			o.To = previous.To
		case kind < 16:
			o.sendAfter = between(random, time.Second, 7*time.Second)
		case kind < 18:
			o.expiresIn = between(random, 0, 2*attemptTimeout)
		case kind < 20:
			o.cancel = true
		case kind < 22:
			o.To, o.Email = fmt.Sprintf("%s%03d", landlines, n%1000), address(o.ID)
		case kind < 23:
			o.To, o.Email = "", address(o.ID)
		case kind < 26:
			o.To, o.stops = fmt.Sprintf("%s%03d", stoppers, n%1000), true
		}
		previous = o
		time.Sleep(time.Until(began.Add(span / time.Duration(notices) * time.Duration(n))))
		orders <- o
	}
	close(orders)
	offering.Wait()
}

func (r *run) offer(o order, random *rand.Rand) {
	o.Brand = cmp.Or(o.Brand, r.adopted.Load().brand())
	// Without this time, a mail that is offered again cannot be told from a new one.
	if random.IntN(10) > 0 {
		o.OccurredAt = cmp.Or(o.OccurredAt, in(0))
	}
	if o.sendAfter > 0 {
		o.SendAfter = in(o.sendAfter)
	}
	if o.expiresIn > 0 {
		o.ExpiresAt = in(o.expiresIn)
	}
	offered := o.Notice
	if o.data != "" {
		offered.Text, offered.Template, offered.Data = "", "shipped", notice.Data(o.data)
		r.count("template")
	}
	cancel := func(name string, random *rand.Rand) {
		if !o.cancel {
			return
		}
		// Whether it comes in time, or gets through at all, is left to chance.
		if status, _ := r.call(http.MethodPost, "/v1/notices/"+o.ID+"/cancel", nil, random); status/100 == 2 {
			r.count(name)
		}
	}
	began := time.Now()
	r.untilAcknowledged(offered, random)
	if o.stops {
		own := fork(random)
		r.lingering.Go(func() { r.stop(o, own) })
	}
	atRisk := r.lastRollbackSince(began) != nil
	r.repeatIfForgotten(began, random, func(after Span, random *rand.Rand) {
		// Some come during the catch-up, and some after it.
		time.Sleep(between(random, 0, 2*settle))
		if r.untilAcknowledged(offered, random) == enqueue.Created {
			r.count("offer_after_rollback")
		}
		cancel("cancel_repeated", random)
		if o.repeated != nil {
			o.repeated(after)
		}
	})
	cancel("cancel", random)
	if o.twice {
		r.offerAgain("offer_twice", standing{offered, atRisk}, random)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.offers = append(r.offers, Offer{Notice: o.Notice, Canceled: o.cancel || o.withdrawn != nil, AfterStop: o.afterStop, Withdrawn: o.withdrawn})
	r.standing = append(r.standing, standing{offered, atRisk})
}

// standing is a notice as it was offered. It is atRisk if a rollback may forget it.
type standing struct {
	notice.Notice
	atRisk bool
}

// offerOld repeats any earlier offer, as an order service does that replays its events.
func (r *run) offerOld(_ context.Context, random *rand.Rand) {
	r.mu.Lock()
	earlier := r.standing
	r.mu.Unlock()
	if len(earlier) > 0 {
		r.offerAgain("offer_old", earlier[random.IntN(len(earlier))], random)
	}
}

func (r *run) offerAgain(name string, s standing, random *rand.Rand) {
	r.count(name)
	if r.untilAcknowledged(s.Notice, random) == enqueue.Created && !s.atRisk {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.forgotten[s.ID] = true
	}
}

// untilAcknowledged offers a notice through either door until it is created or repeated.
func (r *run) untilAcknowledged(n notice.Notice, random *rand.Rand) enqueue.Status {
	for giveUp, pause := time.Now().Add(patience), time.Duration(0); ; time.Sleep(pause) {
		pause = backoff.Next(pause, firstPause, longestPause)
		door, through := "offer_tx", r.byTx
		if random.IntN(2) == 0 {
			door, through = "offer_http", r.byHTTP
		}
		status, err := through(n, random)
		if status == enqueue.Created || status == enqueue.Repeated {
			r.count(door)
			return status
		}
		if err == nil || time.Now().After(giveUp) {
			r.t.Errorf("%s was not taken: %s %v", n.ID, status, err)
			return status
		}
		r.count("offer_unanswered")
	}
}

func (r *run) byTx(n notice.Notice, _ *rand.Rand) (enqueue.Status, error) {
	defer r.takeTurn()()
	ctx, cancel := context.WithTimeout(r.t.Context(), 5*time.Second)
	defer cancel()
	var result enqueue.Result
	if err := pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) (err error) {
		result, err = enqueue.Tx(ctx, tx, n)
		return err
	}); err != nil {
		return "", err
	}
	return result.Status, nil
}

func (r *run) byHTTP(n notice.Notice, random *rand.Rand) (enqueue.Status, error) {
	body, err := json.Marshal(n)
	if err != nil {
		return "", err
	}
	switch status, err := r.call(http.MethodPost, "/v1/notices", body, random); {
	case err != nil:
		return "", err
	case status == http.StatusCreated:
		return enqueue.Created, nil
	case status == http.StatusOK:
		return enqueue.Repeated, nil
	// Once the brand has been renamed, a replica may lack either name.
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusUnprocessableEntity && len(r.published.Load().names) > 1:
		return "", fmt.Errorf("HTTP %d", status)
	default:
		return enqueue.Status(http.StatusText(status)), nil
	}
}

func (r *run) takeTurn() (end func()) {
	r.turns <- struct{}{}
	return func() { <-r.turns }
}

func (r *run) call(method, path string, body []byte, random *rand.Rand) (status int, err error) {
	defer r.takeTurn()()
	request, err := http.NewRequest(method, r.anyReplica(random).url+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+apiToken)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // The status is the acknowledgement.
	return response.StatusCode, nil
}
