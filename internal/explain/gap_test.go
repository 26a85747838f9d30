package explain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestANoticeThatMayHaveGoneInAGapIsNeverCalledUnsent(t *testing.T) {
	t.Parallel()
	halted := func(halt notice.Reason) func(*entry) { return func(e *entry) { e.Halt = halt } }
	inGap := func(e *entry) { e.Gap = &lifecycle.Gap{ID: 1} }
	doubted := func(awaiting lifecycle.Awaiting) func(*entry) {
		return func(e *entry) { e.Doubts, e.Awaiting = []lifecycle.AttemptID{2}, awaiting }
	}
	for next, record := range map[string]readback.Record{
		"read for forgotten texts":      row(notice.Pending, notice.WaitCatchingUp, halted(notice.WaitCatchingUp), expiresIn(-1)),
		"sendonce resume --real":        row(notice.Pending, notice.WaitMoved, halted(notice.WaitMoved)),
		"first looked up":               row(notice.Pending, "", inGap),
		"it closes as not sent":         row(notice.Unconfirmed, notice.Canceled, halted(notice.WaitCatchingUp), doubted("")),
		"which may be this one":         row(notice.Unconfirmed, "", inGap, doubted(lifecycle.AwaitOperator)),
		"Check the mail provider's log": row(notice.Unconfirmed, "", doubted(lifecycle.AwaitMail), func(e *entry) { e.Channel = notice.Email }),
	} {
		answer := story(t, rules{}, false, record).Tell(explain.Operator)
		require.Contains(t, answer.ForCustomer, "may or may not have gone out: we ", next)
		require.Contains(t, answer.Next, next)
	}
}
