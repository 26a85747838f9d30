//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/sendonce/sendonce/notice"
)

// apart returns a notice for a phone and a parcel of its own, in area codes that other orders do not have.
func (r *run) apart(kind string) notice.Notice {
	n := int(r.parcels.Add(1))
	apart := shipped(kind, n)
	apart.To, apart.Parcel, apart.Brand = fmt.Sprintf("+4411%d4960%03d", 3+n/1000%6, n%1000), apart.ID, r.adopted.Load().brand()
	r.count(kind)
	return apart
}

// offerWithin offers it at some time within that span, and does not wait.
func (r *run) offerWithin(span time.Duration, o order, random *rand.Rand) {
	own := fork(random)
	r.lingering.Go(func() {
		time.Sleep(between(own, 0, span))
		r.offer(o, own)
	})
}

// flood offers one text under many ids, as an order service does that is stuck in a loop.
func (r *run) flood(_ context.Context, random *rand.Rand) {
	same := r.apart("flood")
	same.Parcel = ""
	for i := range 2 * sameTextLimit {
		o := order{Notice: same}
		o.ID = fmt.Sprint(same.ID, "-", i)
		r.offerWithin(attemptTimeout, o, random)
	}
}

// overrun offers a brand three times its daily limit, in bursts that the replicas share.
func (r *run) overrun(_ context.Context, random *rand.Rand) {
	for range min(dailyLimit*3/4, 3*dailyLimit-r.counts()[cappedBrand]) {
		o := order{Notice: r.apart(cappedBrand)}
		o.Brand = cappedBrand
		r.offerWithin(time.Second/4, o, random)
	}
}

// tellParcel offers three notices about one parcel, which arrive in any order.
func (r *run) tellParcel(_ context.Context, random *rand.Rand) {
	parcel, span := r.apart("story"), between(random, time.Millisecond, 2*settle)
	for i, news := range []string{"has shipped", "is out for delivery", "was left at your door"} {
		o := order{Notice: parcel}
		o.ID, o.Text, o.OccurredAt = fmt.Sprint(parcel.ID, "-", i), fmt.Sprintf("Parcel %s %s.", parcel.ID, news), in(time.Duration(i-3)*time.Second)
		r.offerWithin(span, o, random)
	}
}

// withdraw cancels a shipment whose notice is on its way, is scheduled, or has yet to be offered.
func (r *run) withdraw(_ context.Context, random *rand.Rand) {
	o, stop := order{Notice: r.apart("withdrawn"), sendAfter: between(random, 0, 2*settle)}, &Stop{}
	o.OccurredAt, o.withdrawn = in(-time.Second), stop
	withdrawal := order{Notice: notice.Notice{ID: o.ID + "-off", Brand: o.Brand, Parcel: o.Parcel, Withdraw: true, OccurredAt: in(0)}, repeated: stop.lapse}
	if random.IntN(2) == 0 {
		r.offer(withdrawal, random)
		r.offer(o, random)
		return
	}
	r.offer(o, random)
	r.offer(withdrawal, random)
	stop.After = time.Now().Add(stopGrace)
}

func in(d time.Duration) notice.Time { return notice.Time(time.Now().Add(d).Format(time.RFC3339Nano)) }
