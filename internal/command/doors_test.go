package command

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// door offers a notice in JSON, and returns its problem, or nothing if it was created or repeated.
type door func(payload string) (problem string)

// everyDoor starts a shop, and returns each way into it.
func everyDoor(t *testing.T, noWork bool) (*servicetest.Shop, map[string]door) {
	shop := newShopWithEveryDoor(t, servicetest.Options{NoWork: noWork, Env: servicetest.Env{}})
	shop.Start()
	return shop, doorsOf(t, shop)
}

func newShopWithEveryDoor(t *testing.T, options servicetest.Options) *servicetest.Shop {
	options.Database = pgtest.Migrated(t)
	pgtest.Exec(t, options.Database, outbox.Schema)
	options.Env["SENDONCE_OUTBOX_URL"] = options.Database
	return servicetest.New(t, options)
}

func doorsOf(t *testing.T, shop *servicetest.Shop) map[string]door {
	sh, db := shellAt(t, shop), stdlib.OpenDBFromPool(shop.Pool)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	post := func(path, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, shop.URL+path, strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+servicetest.APIToken)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(answer)
	}
	// Go and flags have no JSON types, so they get what the JSON says as strings.
	typed := func(payload string, offer func(notice.Notice) string) string {
		n, err := notice.Decode([]byte(payload))
		if err != nil {
			return err.Error()
		}
		return offer(n)
	}
	return map[string]door{
		"go": func(payload string) string {
			return typed(payload, func(n notice.Notice) string {
				result, err := enqueue.Tx(t.Context(), shop.Pool, n)
				require.NoError(t, err)
				return result.Problem
			})
		},
		"database-sql": func(payload string) string {
			return typed(payload, func(n notice.Notice) string {
				result, err := enqueue.SQLTx(t.Context(), db, n)
				require.NoError(t, err)
				return result.Problem
			})
		},
		"sql": func(payload string) (problem string) {
			require.NoError(t, shop.Pool.QueryRow(t.Context(), `SELECT coalesce(problem, '') FROM sendonce.enqueue($1::text::jsonb)`, payload).Scan(&problem))
			return problem
		},
		"outbox": func(payload string) (problem string) {
			var row int64
			require.NoError(t, shop.Pool.QueryRow(t.Context(), `INSERT INTO sendonce_outbox (payload) VALUES ($1) RETURNING id`, payload).Scan(&row))
			require.Eventually(t, func() bool {
				return shop.Count(`SELECT count(*) FROM sendonce_outbox WHERE problem IS NULL`) == 0
			}, servicetest.Patience, 10*time.Millisecond)
			require.NoError(t, shop.Pool.QueryRow(t.Context(), `SELECT coalesce(min(problem), '') FROM sendonce_outbox WHERE id = $1`, row).Scan(&problem))
			return problem
		},
		"http": func(payload string) string {
			return decoded[struct{ Detail string }](t, post("/v1/notices", payload)).Detail
		},
		"batch": func(payload string) string {
			return decoded[struct{ Results []struct{ Error string } }](t, post("/v1/notices/batch", `{"notices": [`+payload+`]}`)).Results[0].Error
		},
		"file": func(payload string) string { return sh.typing(payload).run("send").stderr },
		"flags": func(payload string) string {
			return typed(payload, func(n notice.Notice) string {
				return sh.run("send", "--id", n.ID, "--to", n.To, "--country", n.Country, "--text", n.Text, "--order", n.Order,
					"--template", n.Template, "--data", string(n.Data), "--locale", n.Locale, "--email", n.Email,
					"--occurred-at", string(n.OccurredAt), "--time-zone", n.TimeZone,
					"--send-after", string(n.SendAfter), "--expires-at", string(n.ExpiresAt),
					"--parcel", n.Parcel, "--priority", string(n.Priority), "--metadata", string(n.Metadata), "--traceparent", n.TraceParent,
					"--withdraw="+strconv.FormatBool(n.Withdraw), "--already-told="+strconv.FormatBool(n.AlreadyTold)).stderr
			})
		},
	}
}

func TestOneNoticeMeansTheSameAtEveryDoor(t *testing.T) {
	t.Parallel()
	shop, doors := everyDoor(t, true)
	const us = `"to": "+12025550142", `
	for i, c := range []struct{ fields, stored, refused string }{
		{fields: `"to": "+4407700900142"`, stored: `{"to": "+447700900142"}`},
		{fields: `"to": "+5215555550142", "country": "US"`, stored: `{"to": "+525555550142"}`},
		{fields: us + `"country": "", "occurred_at": "", "time_zone": " ", "send_after": "", "expires_at": "", "order": ""`, stored: `{"to": "+12025550142"}`},
		{fields: us + `"country": null, "occurred_at": null, "time_zone": null, "send_after": null, "order": null`, stored: `{"to": "+12025550142"}`},
		{
			fields: us + `"occurred_at": "2126-03-01T14:30:00+0100", "send_after": "2126-03-02 09:00:00 +0530", "expires_at": "2126-03-03T00:00-05"`,
			stored: `{"to": "+12025550142", "occurred_at": "2126-03-01T14:30:00+0100", "send_after": "2126-03-02T03:30:00", "expires_at": "2126-03-03T05:00:00"}`,
		},
		{
			fields: us + `"send_after": "2126-03-02 09:00:00 UTC", "time_zone": " Asia/Kolkata\u00a0", "order": " #Ä-1042\n"`,
			stored: `{"to": "+12025550142", "send_after": "2126-03-02T09:00:00", "time_zone": "Asia/Kolkata", "order": "#Ä-1042"}`,
		},
		{fields: us + `"order": 820982911946154508`, stored: `{"to": "+12025550142", "order": "820982911946154508"}`},
		{fields: us + `"order": 1042.0`, stored: `{"to": "+12025550142", "order": "1042"}`},
		{fields: us + `"order": 10.5`, refused: "order: must be a string, or a whole number"},
		{fields: us + `"order": ["1042"]`, refused: "order: must be a string, or a whole number"},
		{fields: us + `"order": "` + strings.Repeat("é", 65) + `"`, refused: "order: must be at most 64"},
		{fields: us + `"order": "10\n42"`, refused: "order: must be at most 64"},
		{fields: us + `"send_after": "2126-03-02 09:00:00"`, refused: "send_after: must be an RFC 3339 time with its offset"},
		{fields: `"to": "0171 3920042/43", "country": "DE"`, refused: "to: "},
	} {
		for name, offer := range doors {
			id := fmt.Sprint(name, "-", i)
			problem := offer(`{"id": "` + id + `", "text": "Shipped", ` + c.fields + `}`)
			var stored json.RawMessage
			require.NoError(t, shop.Pool.QueryRow(t.Context(), `SELECT (SELECT jsonb_strip_nulls(jsonb_build_object('to', recipient,
				'occurred_at', occurred_at, 'time_zone', time_zone, 'order', order_number, 'send_after', send_after AT TIME ZONE 'UTC',
				'expires_at', expires_at AT TIME ZONE 'UTC')) FROM sendonce.notice WHERE id = $1)`, id).Scan(&stored))
			if c.refused != "" {
				assert.Contains(t, problem, c.refused, id)
				assert.Empty(t, stored, id)
			} else if assert.Empty(t, problem, id) {
				assert.JSONEq(t, c.stored, string(stored), id)
			}
		}
	}
	for name, offer := range doors {
		assert.Empty(t, offer(`{"id": "sql-0", "to": "+4407700900142", "text": "Shipped", "order": "another"}`), "a repeat by %s", name)
	}
	require.Equal(t, len(doors), shop.Count(`SELECT count(*) FROM sendonce.notice WHERE sendonce.order_key(order_number) = sendonce.order_key('#1042')`))
}

func TestAPastSendAfterIsSentFromEveryDoor(t *testing.T) {
	t.Parallel()
	shop, doors := everyDoor(t, false)
	for name, offer := range doors {
		require.Empty(t, offer(`{"id": "`+name+`", "to": "+12025550142", "text": "By `+name+`", "send_after": "2020-01-01T00:00:00+0100"}`))
		require.NotEmpty(t, shop.Await(name, notice.Accepted, notice.Delivered, notice.NotSent).MessageID, name)
	}
	require.Len(t, shop.Sim.Texts("+12025550142"), len(doors))
}

func TestTheDoorsCommandsRefuseAFlagThatWouldBeIgnored(t *testing.T) {
	t.Parallel()
	sh := databaseShell(t, pgtest.Migrated(t)).typing(asLines(t, servicetest.Notice(1)))
	sh.fails("--country would be ignored", "forget", "+447700900142", "--country", "US")
	sh.fails("JSON names its own fields", "send", "-", "--country", "DE")
	sh.fails("--order is for one notice", "send", "-", "--order", "")
	sh.fails("give --id for one notice", "send", "--country", "DE")
	sh.fails("id: must be", "send", "--id", "", "--to", "", "--text", "")
	sh.fails("unknown flag", "outbox", "--limit", "5", "retry")
	sh.fails("unknown flag", "outbox", "schema", "--json")
	require.Empty(t, decoded[noticeList](t, sh.ok("list", "--json")).Notices)
}
