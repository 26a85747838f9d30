// Package mailtest runs a mailbox inside a test.
package mailtest

import (
	"context"
	"testing"
	"time"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
)

const patience = time.Minute

// Start serves a new mailbox on loopback until the test ends.
func Start(tb testing.TB, options mailbox.Options) *mailbox.Mailbox {
	tb.Helper()
	box, err := mailbox.Listen("127.0.0.1:0", options)
	if err != nil {
		tb.Fatalf("start the mailbox: %v", err)
	}
	tb.Cleanup(box.Close)
	return box
}

// Await fails the test unless done comes to report true.
func Await(tb testing.TB, box *mailbox.Mailbox, what string, done func() bool) {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	if err := box.Await(ctx, done); err != nil {
		tb.Fatalf("the mailbox waited in vain for %s: %v", what, err)
	}
}

// AwaitMail returns the first mail to that address.
func AwaitMail(tb testing.TB, box *mailbox.Mailbox, to string) mailbox.Mail {
	tb.Helper()
	Await(tb, box, "a mail to "+to, func() bool { return len(box.To(to)) > 0 })
	return box.To(to)[0]
}
