package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

func TestARefusalThatIsRecordedAfterARollbackWaitsForTheLookupInTheGap(t *testing.T) {
	m := newMemory(t)
	var attempt lifecycle.Attempt
	m.change("a", func(e *lifecycle.Entry) {
		var err error
		attempt, err = e.Begin(keyed, 1, true)
		require.NoError(t, err)
		e.Face(lifecycle.Standing{Halt: notice.WaitCatchingUp})
	})
	m.fail("a", attempt, rejected)
	require.Equal(t, lifecycle.Facts("in_doubt.rejected"), m.chain.Facts())

	m.change("a", func(e *lifecycle.Entry) {
		e.Face(lifecycle.Standing{Gaps: []lifecycle.Gap{{ID: 1, Until: m.now, EndedAt: m.now}}})
		e.ClearGap(new(*e))
	})
	require.Equal(t, lifecycle.Facts("not_sent.rejected"), m.chain.Facts())
}
