package scenarios_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestABroadResendUndoesNeitherALimitNorAParcelsStory(t *testing.T) {
	s := newShop(t, options{Env: patient(env{"SENDONCE_SAME_TEXT_LIMIT": "1"})})
	about := func(id string, customer int, parcel string) notice.Notice {
		return notice.Notice{ID: id, To: servicetest.Phone(customer), Text: "News.", Parcel: parcel}
	}
	s.Sim.Script(servicetest.Phone(4), simulator.Refuse(21617))
	s.Sim.Script(servicetest.Phone(5), simulator.Refuse(21617))
	replaced := about("replaced", 2, "p2")
	replaced.SendAfter = minutesAgo(-60)
	s.Offer(about("once", 1, ""), replaced, about("withdrawn", 3, "p3"), notice.Notice{ID: "withdrawal", Parcel: "p3", Withdraw: true},
		about("overtaken", 4, "p4"), about("missed", 5, "p5"))
	s.Start()
	s.AwaitSent("once")
	s.Await("overtaken", notice.NotSent)
	s.Offer(about("flood", 1, ""), about("replacing", 2, "p2"), about("overtaking", 4, "p4"))
	s.awaitClosed()

	planned := func(action operator.Bulk, filter readback.Filter) (ids []string) {
		plan, err := s.Actions().Plan(t.Context(), action, filter)
		require.NoError(t, err)
		for _, step := range plan.Steps {
			ids = append(ids, step.ID)
		}
		return ids
	}
	for _, action := range []operator.Bulk{operator.BulkResend(operator.Correction{}), operator.BulkResendMissed()} {
		require.Equal(t, []string{"missed"}, planned(action, readback.Filter{State: notice.NotSent}))
		require.Equal(t, []string{"missed"}, planned(action, readback.Filter{Reason: notice.Rejected}))
		require.Empty(t, planned(action, readback.Filter{Reason: notice.Canceled}))
		require.Equal(t, []string{"flood"}, planned(action, readback.Filter{Reason: notice.TooMany}))
		require.Equal(t, []string{"replaced"}, planned(action, readback.Filter{Reason: notice.Replaced}))
	}

	for id, stale := range map[string]bool{"replaced": true, "withdrawn": true, "overtaken": true, "missed": false} {
		require.Equal(t, []string{id}, planned(operator.BulkResend(operator.Correction{}), readback.Filter{IDs: []string{id}}))
		story, err := explain.Read(t.Context(), s.Ledger, id, installation.Rules{})
		require.NoError(t, err)
		preview, err := story.PreviewResend(lifecycle.Correction{}, optout.Standing{})
		require.NoError(t, err)
		require.Equal(t, stale, strings.Contains(strings.Join(preview.Warnings, " "), "out of date"), id)
	}
}
