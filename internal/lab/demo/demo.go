// Package demo plays a few notices through the faults that matter, on the real service,
// and holds the ledger's answers against what the phones received. It reads no settings:
// its Postgres, gateway and pager are its own, on loopback.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// Options choose what is played.
type Options struct {
	// Gateway is "twilio" or "bird".
	Gateway string
	// Once ends the demo after the table. Otherwise it stays up until the context ends.
	Once bool
}

// The times are short so that the story takes seconds. The slow gateway outlasts an
// attempt, and the page comes before the settle time so that there is one to show.
const (
	attemptTimeout = time.Second
	reconcileEvery = time.Second
	pageAge        = 2 * time.Second
	slowGateway    = 2400 * time.Millisecond
	settle         = 5 * time.Second

	// playLimit leaves room, within 30 s, to start and to stop.
	playLimit = 20 * time.Second
)

// Run plays the demo and leaves nothing behind. It fails if the ledger and the phones disagree.
func Run(ctx context.Context, out io.Writer, options Options) error {
	return run(ctx, out, options, playLimit)
}

func run(ctx context.Context, out io.Writer, options Options, limit time.Duration) error {
	title, known := map[string]string{"twilio": "Twilio", "bird": "Bird"}[options.Gateway]
	if !known {
		return errors.New("--gateway must be twilio or bird")
	}
	fmt.Fprintf(out, "The real service, on a private Postgres and a simulated %s. No real text is sent.\n", title)
	fmt.Fprintf(out, "Times are cut short: an attempt gets %s, settling %s, and on-call is paged after %s.\n\n", attemptTimeout, settle, pageAge)

	s := &stage{protocol: simulator.Protocol(options.Gateway), out: out}
	err := s.start(ctx)
	if err == nil {
		err = s.play(ctx, limit)
	}
	if err == nil && !options.Once {
		s.invite()
		err = s.follow(ctx, func() (bool, error) { return false, nil })
	}
	if err != nil && ctx.Err() != nil {
		// Ctrl-C is how the demo ends, but a single run that was cut short has proved nothing.
		if err = nil; options.Once {
			err = errors.New("the demo was interrupted")
		}
	}
	return errors.Join(err, s.stop())
}

func (s *stage) invite() {
	// River UI's address holds no password, because a browser refuses a script's requests from such a page.
	fmt.Fprintf(s.out, `
Console   http://admin:%[2]s@%[1]s/
River UI  http://%[1]s/riverui/  (admin, with the same password)
Ctrl-C stops the demo and removes it all. Send your own (try %[4]s for a lost reply):
  curl http://%[1]s/v1/notices -H 'Authorization: Bearer %[3]s' \
    -H 'Content-Type: application/json' -d '{"id":"mine","to":"+12025550142","text":"Shipped!"}'
`, s.service.Addr(), s.settings.AdminPassword, s.settings.APIToken, simulator.PhoneLostReply)
}
