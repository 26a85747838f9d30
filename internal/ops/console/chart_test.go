package console

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/report"
)

func TestChartStacksToScaleAndShowsALoneFailure(t *testing.T) {
	t.Parallel()
	c := newChart([]report.Hour{{Delivered: 2000, Accepted: 1000}, {}, {Delivered: 3000, Undelivered: 1}})
	require.EqualValues(t, 4000, c.Top)
	require.EqualValues(t, 6001, c.Total)
	require.Equal(t, []block{{"delivered", 50, 50}, {"accepted", 25, 25}}, c.Bars[0].Blocks)
	require.Empty(t, c.Bars[1].Blocks)
	require.Equal(t, thinnestBlock, c.Bars[2].Blocks[1].Height)
	require.Positive(t, newChart(make([]report.Hour, 24)).Top)
}
