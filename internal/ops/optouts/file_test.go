package optouts

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOptOutDates(t *testing.T) {
	t.Parallel()
	day := time.Date(2024, time.March, 14, 0, 0, 0, 0, time.UTC)
	for _, typed := range []string{
		"2024-03-14", "2024/03/14", "14.03.2024", "14/03/2024", "3/14/2024 2:30 PM", "14 Mar 2024", "March 14, 2024", "2024-03-14T14:30:00",
	} {
		since, slack, readable := readDate(typed)
		require.True(t, readable, typed)
		require.Equal(t, day, since, typed)
		require.Equal(t, daySlack, slack, typed)
	}
	since, slack, _ := readDate("2024-03-14 02:00:00+02:00")
	require.True(t, since.Equal(day))
	require.Zero(t, slack)
	for _, typed := range []string{"01/03/2024", "45365", "3d", "soon"} {
		since, _, readable := readDate(typed)
		require.False(t, readable, typed)
		require.Zero(t, since, typed)
	}
}
