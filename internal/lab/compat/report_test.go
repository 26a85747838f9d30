package compat_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/report"
)

func TestTheReportCountsWhatTheFirstReleaseSent(t *testing.T) {
	t.Parallel()
	var was stored
	require.NoError(t, json.Unmarshal(read(t, "internal/lab/compat/testdata/stored/001_reasons.json"), &was))
	var want report.ReportRow
	for _, n := range was.Notices {
		switch string(n.Read["state"]) {
		case `"delivered"`:
			want.Delivered++
		case `"undelivered"`:
			want.Undelivered++
		case `"accepted"`:
		default:
			continue
		}
		want.Notices++
		want.Unpriced++
		if string(n.Read["text"]) != `""` {
			want.Segments++
		}
	}

	shop := servicetest.New(t, servicetest.Options{Database: restore(t, "testdata/stored/001_reasons.sql")})
	for _, message := range was.Messages {
		shop.Sim.Inject(message)
	}
	totals, err := report.Of(shop.Ledger).Report(t.Context(), report.Query{Since: time.Unix(0, 0)})
	require.NoError(t, err)
	require.Equal(t, []report.ReportRow{want}, totals.Rows)
}
