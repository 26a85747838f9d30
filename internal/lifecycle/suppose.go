package lifecycle

import (
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/notice"
)

// This file is for those who say what would happen. Nothing that it returns or changes is ever stored.

// AsMail returns a copy of the notice as the mail that would follow it.
func (e *Entry) AsMail() *Entry {
	mail := *e
	mail.Channel = notice.Email
	return &mail
}

// SupposeRead gives a successor that was never stored what a read would add: the pauses of the notice before it, and those opt-outs.
func (e *Entry) SupposeRead(last *Entry, optOuts optout.Standing) {
	e.Paused, e.PausedRoutes, e.OptOuts = last.Paused, last.PausedRoutes, optOuts
}

// SupposeTiming has the notice judged by the service's timing, where the reader's own may differ.
func (e *Entry) SupposeTiming(timing *Timing) { e.Timing = timing }
