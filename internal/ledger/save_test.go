package ledger_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// storedRows returns that expression of each row r that a change of a notice can write.
func storedRows(t *testing.T, db enqueue.Querier, expression string) []string {
	query := `SELECT ''`
	for _, table := range []string{"notice", "open", "doubt", "outcome", "follow_up", "event", "poster", "total_change"} {
		query += ` UNION ALL SELECT concat('` + table + ` ', ` + expression + `) FROM sendonce.` + table + ` r`
	}
	rows, _ := db.Query(t.Context(), query+` ORDER BY 1`)
	all, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return all
}

// loadBothWays requires that the short read and the general one differ only by the time between them.
func loadBothWays(t *testing.T, b store, id string) *lifecycle.Entry {
	var reads []*lifecycle.Entry
	for _, load := range []func(context.Context, string) (*lifecycle.Entry, error){b.Load, b.LoadToSend, b.Load} {
		e, err := load(t.Context(), id)
		require.NoError(t, err)
		reads = append(reads, e)
	}
	before, short, after := reads[0], reads[1], reads[2]
	// An earlier notice comes to stand ahead when its wait ends.
	require.True(t, slices.IsSorted([]int{before.Customer.Ahead, short.Customer.Ahead, after.Customer.Ahead}))
	short.Now, short.Customer.Ahead = after.Now, after.Customer.Ahead
	want, err := json.Marshal(after)
	require.NoError(t, err)
	got, err := json.Marshal(short)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))
	return after
}

func TestTheShortStatementsReadAndStoreTheSameAsTheGeneralWay(t *testing.T) {
	b, random := newStore(t), rand.New(rand.NewPCG(25, 1))
	ctx := t.Context()
	var ids []string
	attempts := map[string]lifecycle.Attempt{}
	change := func(e *lifecycle.Entry) {
		receipt := gateway.Receipt{
			MessageID: "SM" + e.ID, Segments: random.IntN(3),
			State: []notice.State{notice.Accepted, notice.Accepted, notice.Accepted, notice.Delivered, notice.Delivered, notice.Undelivered}[random.IntN(6)],
		}
		if random.IntN(4) == 0 {
			receipt.Price, receipt.Currency = "0.0079", "USD"
		}
		switch step := random.IntN(12); {
		case step == 0:
			e.Stop(notice.Canceled, "it was canceled", "operator")
		case step == 1:
			e.Fail(attempts[e.ID], []*gateway.Error{ledgertest.Held, ledgertest.Unknown}[random.IntN(2)], true)
		case step == 2:
			e.Wait(notice.WaitQuietHours, e.Now.Add(time.Second))
			e.Polled()
		case step == 3:
			e.Lack("there is no such template")
			e.ForgoPrice()
		case step == 4 && e.MessageID != "":
			e.AdoptPolled(receipt)
		case e.State == notice.Pending || step == 5:
			e.Take([]string{lifecycle.Default, "spare"}[random.IntN(2)])
			if attempt, err := e.Begin(ledgertest.Keyed, random.Int64N(9), true); err == nil {
				attempts[e.ID] = attempt
			}
		default:
			require.NoError(t, e.Adopt(lifecycle.Evidence{Receipt: receipt, Source: []lifecycle.Source{lifecycle.FromReply, lifecycle.FromCallback}[random.IntN(2)]}))
		}
	}

	shortly := 0
	for round := range 30 {
		for range 4 {
			ids = append(ids, fmt.Sprint("n", len(ids)))
			b.Add(ids[len(ids)-1], fmt.Sprint("Order ", random.IntN(12))) // Some are twins.
		}
		var changed []*lifecycle.Entry
		for _, id := range ids[max(len(ids)-28, 0):] {
			e := loadBothWays(t, b, id)
			if random.IntN(20) == 0 {
				e.Version-- // It has lost a race.
			}
			if change(e); e.Unsaved.Any {
				changed = append(changed, e)
			}
		}
		// Only the short way lets a notice begin in the very commit that settles its twin. The other has it try again.
		settled := map[string]bool{}
		for _, e := range changed {
			if e.Unsaved.Was.State.InDoubt() && e.State.Closed() {
				settled[string(e.Unsaved.Was.Twin)] = true
			}
		}
		changed = slices.DeleteFunc(changed, func(e *lifecycle.Entry) bool { return settled[string(e.Twin)] })
		require.NoError(t, b.Exec(fmt.Sprintf(`UPDATE sendonce.open SET job_canceled = true WHERE seq %% 17 = %d`, round)))
		// Both ways run in one transaction, so that they share its time. Each is undone, and then Save stores the changes.
		require.NoError(t, pgx.BeginFunc(ctx, b.Pool(), func(tx pgx.Tx) error {
			batch := ledger.NewTrial(changed)
			write := func(short bool) (won int, rows []string) {
				trial, err := tx.Begin(ctx)
				require.NoError(t, err)
				defer func() { require.NoError(t, trial.Rollback(ctx)) }()
				won, written, err := batch.Write(ctx, trial, short)
				require.NoError(t, err)
				shortly += written
				return won, storedRows(t, trial, `to_jsonb(r)`)
			}
			wonGenerally, general := write(false)
			won, short := write(true)
			require.Equal(t, wonGenerally, won, "round %d", round)
			require.Equal(t, general, short, "round %d", round)
			return nil
		}))
		for _, e := range changed {
			if err := b.Save(ctx, e); err != nil {
				require.Contains(t, []error{ledger.ErrStale, ledger.ErrTwinInDoubt}, err)
			}
		}
	}
	require.Greater(t, shortly, 100)
}

func TestACallbackThatSaysNothingNewWritesNothing(t *testing.T) {
	b := newStore(t)
	callBack := func(id string, state notice.State) {
		_, err := b.TakeCallback(t.Context(), id, func(e *lifecycle.Entry) error {
			return e.Adopt(lifecycle.Evidence{Receipt: gateway.Receipt{MessageID: "SM" + id, State: state, Segments: 1}, Source: lifecycle.FromCallback})
		})
		require.NoError(t, err)
	}
	// The ledger keeps copies of posted notices only once it has had a callback.
	for _, id := range []string{"read", "copied"} {
		b.Add(id, id)
		b.Begin(id, ledgertest.Unkeyed)
		states := []notice.State{notice.Accepted, notice.Undelivered, notice.Delivered}
		for i, state := range states {
			// A write or a lock changes these, even if it changes no value.
			const versions = `ctid, ' ', xmin, ' ', xmax`
			before := storedRows(t, b.Pool(), versions)
			callBack(id, state)
			after := storedRows(t, b.Pool(), versions)
			require.NotEqual(t, before, after)
			for _, known := range states[:i+1] {
				callBack(id, known)
				require.Equal(t, after, storedRows(t, b.Pool(), versions), "%s after %s", known, state)
			}
		}
	}
}
