package lifecycle

import (
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// This file serves previews and explanations of what would happen to a notice. Nothing that it returns or changes is ever stored.

// AsMail returns a copy of the notice as the mail that would follow it.
func (e *Entry) AsMail() *Entry {
	mail := *e
	mail.Channel = notice.Email
	return &mail
}

// SupposeRead fills in what the ledger would add if it read this unstored successor: its predecessor's pauses, and the given opt-outs.
func (e *Entry) SupposeRead(last *Entry, optOuts optout.Standing) {
	e.Paused, e.PausedRoutes, e.OptOuts = last.Paused, last.PausedRoutes, optOuts
}

// SupposeTiming has the notice judged by the service's timing, where the reader's own may differ.
func (e *Entry) SupposeTiming(timing *Timing) { e.Timing = timing }
