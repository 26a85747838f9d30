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
	"github.com/sendonce/sendonce/notice"
)

const offerers = 64

// order is a notice, and what the shop does with it.
type order struct {
	notice.Notice
	twice, cancel bool
	// stops makes its customer opt out, and afterStop marks that customer's next orders.
	stops, afterStop bool
	// data, if set, is offered with the template in place of the text, which is what they must come to.
	data                 string
	sendAfter, expiresIn time.Duration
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
			o.data = fmt.Sprintf(`{"order": %d}`, n)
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
	from := func(d time.Duration) notice.Time { return notice.Time(time.Now().Add(d).Format(time.RFC3339Nano)) }
	o.Brand = cmp.Or(o.Brand, r.adopted.Load().brand())
	if o.sendAfter > 0 {
		o.SendAfter = from(o.sendAfter)
	}
	if o.expiresIn > 0 {
		o.ExpiresAt = from(o.expiresIn)
	}
	offered := o.Notice
	if o.data != "" {
		offered.Text, offered.Template, offered.Data = "", "shipped", notice.Data(o.data)
		r.count("template")
	}
	r.untilAcknowledged(offered, random)
	if o.stops {
		own := rand.New(rand.NewPCG(random.Uint64(), 0))
		r.replying.Go(func() { r.stop(o, own) })
	}
	offer := Offer{Notice: o.Notice, Canceled: o.cancel, AfterStop: o.afterStop}
	if o.twice {
		r.count("offer_twice")
		offer.Forgotten = r.untilAcknowledged(offered, random) == enqueue.Created
	}
	if o.cancel {
		// Whether it comes in time, or gets through at all, is left to chance.
		if status, _ := r.call(http.MethodPost, "/v1/notices/"+o.ID+"/cancel", nil, random); status/100 == 2 {
			r.count("cancel")
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.offers = append(r.offers, offer)
}

// untilAcknowledged offers a notice through either door until it is created or repeated.
func (r *run) untilAcknowledged(n notice.Notice, random *rand.Rand) enqueue.Status {
	for giveUp := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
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

func (r *run) call(method, path string, body []byte, random *rand.Rand) (status int, err error) {
	request, err := http.NewRequest(method, r.replicas[random.IntN(len(r.replicas))].url+path, bytes.NewReader(body))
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
