package enqueue_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

// The function takes the Go package's word, so whatever Go lets through must be what the function's own check would store.
func TestSQLWouldStoreWhatGoHasChecked(t *testing.T) {
	tx, random := begin(t, migrated(t)), rand.New(rand.NewPCG(38, 1))
	times := []string{
		"2030-03-01T00:00:00Z", "2030-03-01 00:00:00.0000004+00", "2030-03-01t05:30+0530", " 2030-03-01T00:00:01z ", "2030-03-01 00:00:00 UTC", "2030-03-01T23:59:60Z",
		"2030-03-01T24:00:00Z", "2030-03-01T00:00:00,5Z", "2030-03-01T00:00:00+15:59", "2030-03-01T00:00:00-16:00", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.9999999Z",
		"9999-12-31T23:00:00-02:00", "1000-01-01T00:00:00+01:00", "2030-03-01T00:00:00.0123456789Z", " ",
	}
	values := map[string][]string{
		"to": {
			"", " ", "+1 (202) 555-0142", "+11202555014", "+1202555014", "+44 (0)7400 123456", "+4407400123456", "+5215555550142", "+54 11 15 5555 0142", "+39 06 1234 5678",
			"+7 8 912 345 6789", "+36 06 20 123 4567", "+225 07 07 12 3456", "07400 123456", "nobody",
		},
		"country": {"GB", "US", "united kingdom"}, "text": {"", "\u00a0", "\u200b", " Hi\n", strings.Repeat("😀", 1600)},
		"email":    {" Ann@Example.com ", "änn@exämple.de", "a=?b@example.com", "ann@localhost", "Ann <ann@example.com>", "mailto:ann@example.com", " "},
		"template": {" shipped ", "Shipped_2", " "}, "locale": {"fr_CA.UTF-8", "ZH-hant-tw", "de-1996", " ", "en-a-b-c"},
		"order": {" #1042 ", "\u00a0", "a\u2028b", strings.Repeat("é", 64)}, "brand": {" Outlet ", "Default", "a_b", " "},
		"time_zone": {" Europe/Paris ", "UTC", "Etc/GMT+5", "EST5EDT", "Local", "posixrules", "europe/paris", " "},
		"parcel":    {" p-1 ", " "}, "priority": {" HIGH ", "normal", " "},
		"traceparent": {trace, " " + trace + " ", "01" + trace[2:] + "-more", strings.ToUpper(trace), "junk"},
		"occurred_at": times, "send_after": times, "expires_at": times,
	}
	literals := map[string][]string{
		"data": {`{}`, `null`, `{"n": 1e99, "a": [1.50, "\u00e9"]}`, `{"n": 1e-99}`, `{"n": 9.99e99}`, `{"n": 0e-500}`}, "metadata": {`{}`, `null`, `{"a": ""}`},
		"withdraw": {"true", "false"}, "already_told": {"true", "false"},
	}
	for field, texts := range values {
		for _, text := range texts {
			encoded, err := json.Marshal(text)
			require.NoError(t, err)
			literals[field] = append(literals[field], string(encoded))
		}
	}
	fields := slices.Sorted(maps.Keys(literals))
	stored := func(id string) (row string) {
		require.NoError(t, tx.QueryRow(t.Context(), `SELECT to_jsonb(n) - 'seq' - 'id' FROM sendonce.notice n WHERE id = $1`, id).Scan(&row))
		return row
	}

	taken := 0
	for i := range 3000 {
		given := map[string]json.RawMessage{"id": fmt.Appendf(nil, `"go-%d"`, i), "to": []byte(`"+12025550142"`), "text": []byte(`"Hi"`)}
		if i%3 == 0 {
			given["text"], given["template"] = []byte(`""`), []byte(`"shipped"`)
		}
		for range 1 + random.IntN(4) {
			field := fields[random.IntN(len(fields))]
			given[field] = []byte(literals[field][random.IntN(len(literals[field]))])
		}
		payload, err := json.Marshal(given)
		require.NoError(t, err)
		typed, err := notice.Decode(payload)
		if err != nil {
			continue
		}
		normal, err := typed.Normalize()
		if err != nil {
			continue
		}
		taken++
		require.Equal(t, enqueue.Created, offer(t, tx, typed).Status, "%s", payload)
		normal.ID = fmt.Sprint("sql-", i)
		checked, err := json.Marshal(normal)
		require.NoError(t, err)
		result := offerJSON(t, tx, string(checked))
		require.Equal(t, enqueue.Created, result.Status, "%s: %s", payload, result.Problem)
		require.JSONEq(t, stored(normal.ID), stored(typed.ID), "%s", payload)
	}
	require.Greater(t, taken, 1000)
}
