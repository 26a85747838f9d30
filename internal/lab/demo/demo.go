// Package demo plays a few notices through the faults that matter, on the real service,
// and holds the ledger's answers against what the phones received. It reads no settings:
// its Postgres, gateway, mail server and pager are its own, on loopback.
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

// The times are short so that the story takes seconds. The slow gateway outlasts an attempt.
const (
	attemptTimeout = time.Second
	reconcileEvery = time.Second
	slowGateway    = 2400 * time.Millisecond
	settle         = 5 * time.Second

	// playLimit leaves room, within 30 s, to start and to stop.
	playLimit = 25 * time.Second
)

// canaryTo stands for a number that the shop owns.
const canaryTo = "+12025550199"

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
	fmt.Fprintf(out, "Times are cut short: an attempt gets %s, and the settle time is %s.\n", attemptTimeout, settle)
	fmt.Fprint(out, "Two settings that are off by default are on: SENDONCE_AUTO_RESENDS=1 and SENDONCE_CANARY_TO.\n\n")

	s := &stage{protocol: simulator.Protocol(options.Gateway), out: out}
	beside, giveUp := context.WithCancel(ctx)
	defer giveUp()
	rolledBack := make(chan error, 1)
	err := s.start(ctx)
	if err == nil {
		go func() { rolledBack <- playRollback(beside, s.protocol, limit) }()
		if err = s.play(ctx, limit); err != nil {
			giveUp()
			<-rolledBack
		} else if err = <-rolledBack; err != nil {
			err = fmt.Errorf("the rollback: %w", err)
		} else {
			fmt.Fprint(out, rollbackStory)
		}
	}
	if err == nil && !options.Once {
		err = s.stayUp(ctx)
	}
	if err != nil && ctx.Err() != nil {
		// Ctrl-C is how the demo ends, but a single run that was cut short has proved nothing.
		if err = nil; options.Once {
			err = errors.New("the demo was interrupted")
		}
	}
	return errors.Join(err, s.stop())
}

func (s *stage) stayUp(ctx context.Context) error {
	if err := s.addSamples(ctx); err != nil {
		return err
	}
	s.invite()
	return s.follow(ctx, func() (bool, error) { return false, nil })
}

func (s *stage) invite() {
	// River UI's address holds no password, because a browser refuses a script's requests from such a page.
	fmt.Fprintf(s.out, `
The console also has sample notices in every state. Search for the order 2003.
Console   http://admin:%[2]s@%[1]s/
Support   http://support:%[5]s@%[1]s/  (read-only; use a private window)
River UI  http://%[1]s/riverui/  (admin, with the same password)
Phones    %[6]s/  (reply from any of them; the mailbox is linked there)
Ctrl-C stops the demo and removes it all. Send your own (try %[4]s for a lost reply):
  curl http://%[1]s/v1/notices -H 'Authorization: Bearer %[3]s' \
    -H 'Content-Type: application/json' -d '{"id":"mine","to":"+12025550142","text":"Shipped!"}'
`, s.service.Addr(), s.settings.AdminPassword, s.settings.APIToken, simulator.PhoneLostReply, s.settings.SupportPassword, s.world)
}
