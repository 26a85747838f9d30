package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

type batchResult struct {
	ID     string
	Status int
	Error  string
}

func (c *client) postBatch(notices string) []batchResult {
	c.t.Helper()
	return decode[struct{ Results []batchResult }](c.post("/v1/notices/batch", `{"notices": `+notices+`}`), 200).Results
}

func TestOneIDOfferedThreeWaysIsOneText(t *testing.T) {
	c := start(t, servicetest.Options{})
	created := c.post("/v1/notices", `{"id": "batch", "to": "(202) 555-0142", "country": "US", "text": "<b>Shipped</b> & 📦"}`).record(201)
	require.Equal(t, "+12025550142", created.To)
	require.Empty(t, created.History)
	sent := c.AwaitSent("batch")

	repeated := c.post("/v1/notices", "\ufeff"+`{"id": "batch", "to": "+12025550142", "text": "<b>Shipped</b> & 📦"}`).record(200)
	require.Equal(t, sent.MessageID, repeated.MessageID)
	c.post("/v1/notices", `{"id": "batch", "to": "+12025550142", "text": "Another"}`).problem(409, "id")

	require.NotEmpty(t, c.get("/v1/notices/batch").record(200).History)
	c.AwaitPasses(1)
	texts := c.Sim.Texts("+12025550142")
	require.Len(t, texts, 1)
	require.Equal(t, "<b>Shipped</b> & 📦", texts[0].Body)
}

func TestTimeAndZoneReadBackAsWritten(t *testing.T) {
	c := start(t, servicetest.Options{})
	late := servicetest.Notice(1)
	late.OccurredAt = notice.At(time.Now().Add(-7 * time.Hour).In(time.FixedZone("", 19800)))
	late.TimeZone = "Asia/Kolkata"
	c.post("/v1/notices", marshal(t, late)).record(201)
	c.AwaitSent(late.ID)
	read := c.get("/v1/notices/" + late.ID).record(200)
	require.Contains(t, read.OccurredAt, "+05:30")
	require.Equal(t, string(late.OccurredAt), read.OccurredAt)
	require.Equal(t, "Asia/Kolkata", read.TimeZone)
}

func TestAFailedSaveIsAnErrorAndTheRetryReallySaves(t *testing.T) {
	t.Parallel()
	for name, trigger := range map[string]string{
		"of the job":    `CREATE TRIGGER fail BEFORE INSERT ON sendonce.river_job FOR EACH ROW WHEN (NEW.queue = 'send') EXECUTE FUNCTION public.fail()`,
		"at the commit": `CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON sendonce.notice INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.fail()`,
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, servicetest.Options{})
			c.Exec(`CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'disk full'; END $$;` + trigger)
			one, many := marshal(t, servicetest.Notice(1)), marshal(t, servicetest.Notices(2, 1))
			c.post("/v1/notices", one).problem(503, "")
			c.post("/v1/notices/batch", `{"notices": `+many+`}`).problem(503, "")
			require.Zero(t, c.stored())

			c.Exec(`DROP FUNCTION public.fail CASCADE`)
			c.post("/v1/notices", one).record(201)
			require.Equal(t, []batchResult{{"shipped-2", 201, ""}}, c.postBatch(many))
			for _, n := range servicetest.Notices(1, 2) {
				c.AwaitSent(n.ID)
				require.Len(t, c.Sim.Texts(n.To), 1)
			}
		})
	}
}

func TestAnOfferThatIsForgottenBeforeItIsReadBackIsToBeRepeated(t *testing.T) {
	c := start(t, intakeOnly)
	c.Exec(`CREATE FUNCTION public.forget() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE sendonce.notice SET id = 'gone'; RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER forget AFTER INSERT ON sendonce.notice INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.forget()`)
	c.post("/v1/notices", marshal(t, servicetest.Notice(1))).problem(503, "")
	require.Equal(t, 1, c.stored())
}

func TestABadNoticeNamesItsFieldAloneAndInABatch(t *testing.T) {
	c := start(t, intakeOnly)
	const good = `"id": "a", "to": "+12025550142", "text": "Hi"`
	for body, field := range map[string]string{
		`null`: "", `[]`: "", `7`: "", `{}`: "id",
		`{"id": "a~2", "to": "+12025550142", "text": "Hi"}`:                       "id",
		`{"id": "a\u0000", "to": "+12025550142", "text": "Hi"}`:                   "id",
		`{"id": "a", "to": 12025550142, "text": "Hi"}`:                            "to",
		`{"id": "a", "to": "202 555 0142", "text": "Hi"}`:                         "to",
		`{"id": "a", "to": "+12025550142", "text": "a\u0000"}`:                    "text",
		`{"id": "a", "to": "+12025550142", "text": "` + "\xff" + `"}`:             "",
		`{` + good + `, "time_zone": "Mars/Olympus"}`:                             "time_zone",
		`{` + good + `, "send_after": "tomorrow"}`:                                "send_after",
		`{` + good + `, "sendafter": "2030-01-01T00:00:00Z"}`:                     "sendafter",
		`{"text": ` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `}`: "text",
	} {
		detail := c.post("/v1/notices", body).problem(422, field)
		results := c.postBatch(`[` + body + `, {"id": "b", "to": "+12025550142", "text": "Hi"}]`)
		require.Equal(t, batchResult{results[0].ID, 422, detail}, results[0])
		require.Less(t, results[1].Status, 300)
	}
	for _, body := range []string{"", "{", "id=a&to=1", `{` + good + `} {}`, strings.Repeat("[", 20000)} {
		c.post("/v1/notices", body).problem(422, "")
	}
	require.Equal(t, 1, c.stored())
}

func TestABatchAnswersInOrder(t *testing.T) {
	c := start(t, intakeOnly)
	notices := servicetest.Notices(0, 1000)
	notices[1], notices[2].ID, notices[3].Text = notices[0], notices[0].ID, ""
	results := c.postBatch(marshal(t, notices))
	require.Len(t, results, 1000)
	require.Equal(t, []batchResult{
		{"shipped-0", 201, ""},
		{"shipped-0", 200, ""},
		{"shipped-0", 409, "id: already names a notice with another number or text"},
		{"shipped-3", 422, "text: is required"},
		{"shipped-4", 201, ""},
	}, results[:5])
	require.Equal(t, 997, c.stored())
	require.JSONEq(t, `{"results": []}`, string(c.post("/v1/notices/batch", `{"notices": []}`).body))
}

func TestPastALimitOrOutOfShapeNothingIsStored(t *testing.T) {
	c := start(t, intakeOnly)
	one := marshal(t, servicetest.Notice(1))
	for _, body := range []string{
		"", `{}`, `[` + one + `]`, one, `{"notices": null}`, `{"notices": ` + one + `}`,
		`{"notices": [` + one, `{"notices": [` + one + `,]}`, `{"notices": [` + one + one + `]}`, `{"notices": [` + one + `]} x`,
		`{"notices": [` + one + `], "notices": []}`,
		`{"notices": [` + one + `, ` + strings.Repeat("[", 10001) + strings.Repeat("]", 10001) + `]}`,
		`{"notices": ` + marshal(t, servicetest.Notices(0, 1001)) + `}`,
	} {
		c.post("/v1/notices/batch", body).problem(422, "notices")
	}
	padded := one + strings.Repeat(" ", notice.MaxJSONBytes)
	require.Contains(t, c.post("/v1/notices", padded).problem(413, ""), "32 KiB")
	ofUnknownLength := io.MultiReader(strings.NewReader(padded))
	c.call(http.MethodPost, "/v1/notices", ofUnknownLength).problem(413, "")
	require.Zero(t, c.stored())
}
