//go:build chaos

package chaos

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
)

// mailFaults each strike once. The first two look the same to sendonce, and only one of them delivers.
var mailFaults = []struct {
	name  string
	fault mailbox.Fault
}{
	{"mail_reply_lost", mailbox.Fault{At: mailbox.AtDot, HangUp: true}},
	{"mail_vanished", mailbox.Fault{At: mailbox.AtDot, HangUp: true, Drop: true}},
	{"mail_reply_late", mailbox.Fault{At: mailbox.AtDot, Stall: late}},
	{"mail_put_off", mailbox.Fault{At: mailbox.AtDot, Code: 451}},
	{"mail_hung_up", mailbox.Fault{At: mailbox.AtRecipient, HangUp: true}},
}

// spoilMail counts a fault once a mail has met it.
func (r *run) spoilMail(ctx context.Context, random *rand.Rand) {
	chosen, before := mailFaults[random.IntN(len(mailFaults))], r.mailbox.Faulted()
	chosen.fault.Times = 1
	r.mailbox.Inject(chosen.fault)
	if r.mailbox.Await(ctx, func() bool { return r.mailbox.Faulted() > before }) == nil {
		r.count(chosen.name)
	}
}

func (r *run) mailOutage(ctx context.Context, random *rand.Rand) {
	r.mailbox.SetDown(true)
	r.count("mail_outage")
	sleep(ctx, between(random, time.Second, 3*time.Second))
	r.mailbox.SetDown(false)
}
