package compat_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/report"
)

// fields is a JSON object. A later build may add to it, and must keep the rest.
type fields map[string]json.RawMessage

func asFields[T any](t *testing.T, values ...T) (all []fields) {
	data, err := json.Marshal(values)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &all))
	return all
}

func assertKept(t *testing.T, what string, was, now []fields) {
	require.Len(t, now, len(was), what)
	for i := range was {
		for name, value := range was[i] {
			assert.JSONEq(t, string(value), string(now[i][name]), "%s of %s", name, what)
		}
	}
}

// records is what a database holds beside its notices, as it reads back.
type records struct {
	Replies []fields `json:"replies"`
	// OptOuts are those of the notices' phones.
	OptOuts []fields `json:"opt_outs"`
	Report  []fields `json:"report"`
}

func readRecords(t *testing.T, shop *servicetest.Shop, notices []storedNotice) *records {
	replies, err := customer.Of(shop.Ledger).Replies(t.Context(), customer.ReplyFilter{}, 100, "")
	require.NoError(t, err)
	totals, err := report.Of(shop.Ledger).Report(t.Context(), report.Query{Since: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)})
	require.NoError(t, err)
	read := &records{Replies: asFields(t, replies.Replies...), Report: asFields(t, totals.Rows...)}
	for _, n := range notices {
		if n.Offer.To != "" {
			found, err := customer.Of(shop.Ledger).OptOuts(t.Context(), n.Offer.To)
			require.NoError(t, err)
			read.OptOuts = append(read.OptOuts, asFields(t, found...)...)
		}
	}
	return read
}

func (was *records) assertKept(t *testing.T, now *records) {
	assertKept(t, "the replies", was.Replies, now.Replies)
	assertKept(t, "the opt-outs", was.OptOuts, now.OptOuts)
	assertKept(t, "the report", was.Report, now.Report)
}
