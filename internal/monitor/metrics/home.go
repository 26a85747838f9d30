package metrics

import (
	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/notice"
)

var (
	halted          = describe("halted", "1 while sending waits for a catch-up, or because the ledger has moved.", "reason")
	catchUpMessages = describe("catch_up_messages", "Messages that the present catch-up has read in the gateways' logs.")
	catchUpStrays   = describe("catch_up_strays", "Those of them that are from our senders, and that no notice owns.")
)

func (g gauges) home(progress home.Progress) {
	for _, reason := range []notice.Reason{notice.WaitCatchingUp, notice.WaitMoved} {
		g.flag(halted, progress.Halt == reason, string(reason))
	}
	g.count(catchUpMessages, progress.Messages)
	g.count(catchUpStrays, progress.Strays)
}
