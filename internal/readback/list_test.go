package readback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestListFiltersAndPages(t *testing.T) {
	b := ledgertest.New(t)
	for _, id := range []string{"b_2", "a-1", "b_1", "bx3", "c"} {
		b.Add(id, id)
	}
	require.NoError(t, b.Receive("b_1", "SM1", notice.Delivered))
	_, err := b.Cancel(t.Context(), "bx3", "operator")
	require.NoError(t, err)

	for name, try := range map[string]struct {
		filter readback.Filter
		want   []string
	}{
		"all, newest first": {readback.Filter{}, []string{"c", "bx3", "b_1", "a-1", "b_2"}},
		"a literal prefix":  {readback.Filter{Prefix: "b_"}, []string{"b_1", "b_2"}},
		"prefix and state":  {readback.Filter{Prefix: "b", State: notice.Pending}, []string{"b_2"}},
		"state":             {readback.Filter{State: notice.Pending}, []string{"c", "a-1", "b_2"}},
		"reason":            {readback.Filter{Reason: notice.Canceled}, []string{"bx3"}},
		"ids":               {readback.Filter{IDs: []string{"a-1", "c", "nul\x00", "none"}}, []string{"c", "a-1"}},
		"only a bad id":     {readback.Filter{IDs: []string{"\xff"}}, nil},
		"a bad prefix":      {readback.Filter{Prefix: "\x00"}, nil},
		"another number":    {readback.Filter{To: "+12025550143"}, nil},
		"the future":        {readback.Filter{Since: time.Now().Add(time.Hour)}, nil},
		"the past":          {readback.Filter{Until: time.Now().Add(time.Hour), State: notice.Delivered}, []string{"b_1"}},
	} {
		var got []string
		for cursor, more := "", true; more; more = cursor != "" {
			page, err := readback.Of(b.Ledger).List(t.Context(), try.filter, 2, cursor)
			require.NoError(t, err, name)
			for _, record := range page.Notices {
				got = append(got, record.ID)
			}
			cursor = page.NextCursor
		}
		require.Equal(t, try.want, got, name)
		count, err := readback.Of(b.Ledger).Count(t.Context(), try.filter)
		require.NoError(t, err, name)
		require.EqualValues(t, len(try.want), count, name)
	}

	_, err = readback.Of(b.Ledger).List(t.Context(), readback.Filter{}, 2, "nonsense")
	require.ErrorIs(t, err, readback.ErrBadCursor)
}
