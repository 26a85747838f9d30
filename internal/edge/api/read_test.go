package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/readback"
)

func (c *client) list(query string) (ids []string, next string) {
	c.t.Helper()
	page := decode[struct {
		Notices    []readback.Record
		NextCursor string `json:"next_cursor"`
	}](c.get("/v1/notices?"+query), 200)
	for _, record := range page.Notices {
		require.Empty(c.t, record.History)
		ids = append(ids, strings.TrimPrefix(record.ID, "shipped-"))
	}
	return ids, page.NextCursor
}

func TestListFilters(t *testing.T) {
	c := start(t, intakeOnly)
	require.JSONEq(t, `{"notices": [], "next_cursor": ""}`, string(c.get("/v1/notices").body))
	c.Offer(servicetest.Notices(8, 4)...)
	c.post("/v1/notices/shipped-9/cancel", "").record(200)
	for query, want := range map[string]string{
		"":                                 "11 10 9 8",
		"state=&prefix=&cursor=&limit=":    "11 10 9 8",
		"id=shipped-8&id=shipped-10&id=no": "10 8",
		"prefix=shipped-1":                 "10 11",
		"state=not_sent":                   "9",
		"state=pending&prefix=shipped-9":   "",
		"to=%2B12025550108":                "8",
		"to=+12025550108":                  "8",
		"to=+1+(202)+555-0108":             "8",
		"to=0012025550108":                 "8",
		"reason=Canceled":                  "9",
		"order=%2310":                      "10",
		"brand=default&reason=canceled":    "9",
		"brand=acme":                       "",
		"brand=%00":                        "",
		"order=1":                          "",
		"since=2020-01-01T00:00:00+01:00&reason=&until=": "11 10 9 8",
		"until=2020-01-01T00:00:00Z":                     "",
		"since=2999-01-01T00:00:00Z":                     "",
		"id=":                                            "",
		"id=%00&id=%ff":                                  "",
		"prefix=%00":                                     "",
		"prefix=%25":                                     "",
	} {
		ids, _ := c.list(query)
		require.Equal(t, want, strings.Join(ids, " "), query)
	}
}

func TestANoticeFetchedAloneSaysWhatToTellTheCustomer(t *testing.T) {
	c := start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_COUNTRIES": "GB"}})
	c.Offer(servicetest.Notice(1))
	said := decode[struct {
		ForCustomer string `json:"for_customer"`
		Next        string
	}](c.get("/v1/notices/shipped-1"), 200)
	require.Equal(t, "Your text has not gone out, and will not, because we don't send texts to this number.", said.ForCustomer)
	require.Contains(t, said.Next, "SENDONCE_COUNTRIES")
}

func TestPagesHoldEveryNoticeOnce(t *testing.T) {
	c := start(t, intakeOnly)
	notices := servicetest.Notices(0, 150)
	c.Offer(notices...)
	first, cursor := c.list("")
	rest, end := c.list("limit=1000&cursor=" + cursor)
	require.Len(t, first, 100)
	require.Empty(t, end)

	var byID []string
	for _, n := range notices {
		byID = append(byID, "id="+n.ID)
	}
	all, _ := c.list(strings.Join(byID, "&"))
	require.Len(t, all, 150)
	require.Equal(t, all, append(first, rest...))
}

func TestABadQueryNamesItsParameter(t *testing.T) {
	c := start(t, intakeOnly)
	for query, field := range map[string]string{
		"limit=0": "limit", "limit=1001": "limit", "limit=ten": "limit", "cursor=nonsense": "cursor", "cursor=%00": "cursor",
		"state=failed": "state", "state=%00": "state", "state=pending&state=sending": "state", "status=pending": "status",
		"reason=lost": "reason", "order=": "order", "since=yesterday": "since", "until=2026-03-01T14:30:00": "until",
		"since=2026-03-02T00:00:00Z&until=2026-03-01T00:00:00Z": "since",
		"to=": "to", "to=2025550108": "to", "to=%00": "to", "to=%zz": "", "id=a;id=b": "", strings.Repeat("id=a&", 1001): "id",
	} {
		c.get("/v1/notices?"+query).problem(400, field)
	}
}

func TestAnUnknownIDIs404OnEveryRoute(t *testing.T) {
	c := start(t, intakeOnly)
	for _, id := range []string{"nobody", "%00", "%ff", "a%2Fb", strings.Repeat("x", 10000)} {
		c.get("/v1/notices/"+id).problem(404, "id")
		for action, body := range map[string]string{"/cancel": "", "/resend": "{}", "/resolve": `{"absent": true}`} {
			c.post("/v1/notices/"+id+action, body).problem(404, "id")
		}
	}
}
