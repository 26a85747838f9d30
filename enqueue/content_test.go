package enqueue_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

// offerJSON calls the SQL function as a shop in another language does.
func offerJSON(t *testing.T, tx pgx.Tx, payload string) enqueue.Result {
	t.Helper()
	rows, _ := tx.Query(t.Context(), `SELECT coalesce(id, ''), status, coalesce(problem, '') FROM sendonce.enqueue($1::text::jsonb)`, payload)
	result, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[enqueue.Result])
	require.NoError(t, err, "%.200s", payload)
	return result
}

// storedContent reads a notice's row, with the queue of its job.
func storedContent(t *testing.T, tx pgx.Tx, id string) (n notice.Notice, queue string) {
	t.Helper()
	require.NoError(t, tx.QueryRow(t.Context(), `SELECT coalesce(brand, 'default'), coalesce(recipient, ''), coalesce(body, ''), coalesce(template, ''),
			coalesce(data::text, ''), coalesce(locale, ''), coalesce(email, ''), queue
		FROM sendonce.entry n JOIN sendonce.river_job j ON j.id = n.job_id WHERE n.id = $1`, id).
		Scan(&n.Brand, &n.To, &n.Text, &n.Template, (*string)(&n.Data), &n.Locale, &n.Email, &queue))
	return n, queue
}

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

// sized is an object of that many bytes, which Postgres prints with half as many again.
func sized(bytes int) string {
	return `{"a":[` + strings.Repeat("1,", 8000) + `"` + strings.Repeat(" ", bytes-16010) + `"]}`
}

func TestGoAndSQLStoreTheSameContent(t *testing.T) {
	tx := begin(t, migrated(t))
	const to, text, template = `"to": "+12025550142", `, `"text": "Hi", `, `"template": "shipped", `
	for i, c := range []struct {
		fields, queue string
		want          notice.Notice
	}{
		{to + `"template": " shipped ", "text": "", "data": {"n": 9400111899223197428490, "p": 19.90, "q": 1.50e1, "r": -0}`, "send",
			notice.Notice{To: "+12025550142", Template: "shipped", Data: `{"n": 9400111899223197428490, "p": 19.90, "q": 15.0, "r": 0}`}},
		{to + template + `"data": null, "locale": " fr_ca ", "brand": "Acme"`, "send_acme", notice.Notice{To: "+12025550142", Template: "shipped", Locale: "fr-CA"}},
		{to + template + `"locale": "ZH-hant-tw"`, "send", notice.Notice{To: "+12025550142", Template: "shipped", Locale: "zh-Hant-TW"}},
		{to + template + `"locale": "en_en"`, "send", notice.Notice{To: "+12025550142", Template: "shipped", Locale: "en-EN"}},
		{to + template + `"locale": "XX-ch-1996"`, "send", notice.Notice{To: "+12025550142", Template: "shipped", Locale: "xx-CH-1996"}},
		{to + template + `"locale": "es_419.UTF-8"`, "send", notice.Notice{To: "+12025550142", Template: "shipped", Locale: "es-419"}},
		{to + text + `"email": " O'Hara+shop@Example.com\n", "data": {}, "template": ""`, "send", notice.Notice{To: "+12025550142", Text: "Hi", Email: "O'Hara+shop@Example.com"}},
		{to + text + `"email": "", "locale": null`, "send", notice.Notice{To: "+12025550142", Text: "Hi"}},
		{text + `"email": "jörg@müller.example"`, "mail", notice.Notice{Text: "Hi", Email: "jörg@müller.example"}},
		{text + `"email": "a@example.com"`, "mail", notice.Notice{Text: "Hi", Email: "a@example.com"}},
		{template + `"to": " ", "country": "US", "email": "a@example.com"`, "mail", notice.Notice{Template: "shipped", Email: "a@example.com"}},
	} {
		id := string(rune('a' + i))
		typed, err := notice.Decode([]byte(`{"id": "go-` + id + `", ` + c.fields + `}`))
		require.NoError(t, err)
		require.Equal(t, enqueue.Result{ID: "go-" + id, Status: enqueue.Created}, offer(t, tx, typed))
		require.Equal(t, enqueue.Result{ID: "sql-" + id, Status: enqueue.Created}, offerJSON(t, tx, `{"id": "sql-`+id+`", `+c.fields+`}`))
		require.Equal(t, enqueue.Repeated, offerJSON(t, tx, `{"id": "go-`+id+`", `+c.fields+`}`).Status)
		for _, door := range []string{"go-", "sql-"} {
			got, queue := storedContent(t, tx, door+id)
			got.Brand = ""
			require.Equal(t, c.want, got, door+c.fields)
			require.Equal(t, c.queue, queue, door+c.fields)
		}
	}
	for id, data := range map[string]string{"deepest": nested(16), "largest": sized(16 << 10), "longest": `{"n": ` + strings.Repeat("9", 100) + `}`} {
		require.Equal(t, enqueue.Result{ID: id, Status: enqueue.Created},
			offer(t, tx, notice.Notice{ID: id, To: "+12025550142", Template: "shipped", Data: notice.Data(data)}))
	}
}

func TestGoAndSQLRefuseTheSameContent(t *testing.T) {
	pool := migrated(t)
	tx := begin(t, pool)
	const text, template = `"to": "+12025550142", "text": "Hi", `, `"to": "+12025550142", "template": "shipped", `
	cases := map[string]string{
		`"text": "Hi"`: "to: ", `"text": "Hi", "to": "202 555 0142", "email": "a@example.com"`: "to: ", `"email": "a@example.com"`: "text: ",
		text + `"template": "shipped"`: "template: takes the place", text + `"data": {"a": 1}`: "data: needs a template",
		`"to": "+12025550142", "template": "../shipped"`: "template: ", `"to": "+12025550142", "template": "shipped.fr"`: "template: ",
		`"to": "+12025550142", "template": 7`: "template: must be a string",
	}
	for data, problem := range map[string]string{
		`[1]`: "JSON object", `"{}"`: "JSON object", `7`: "JSON object", nested(17): "16 deep", sized(16<<10 + 1): "16 KiB",
		`{"n": [1e100000]}`: "100 digits", `{"n": 1e-100}`: "100 digits",
	} {
		cases[template+`"data": `+data] = "data: .*" + problem
	}
	for _, locale := range []string{"english", "fr-CA,fr;q=0.9", "../fr", "f", "fr-"} {
		cases[template+`"locale": "`+locale+`"`] = "locale: "
	}
	for _, email := range []string{
		`a@example.com\r\nBcc: b@example.com`, "a@example.com, b@example.com", "a@example.com;b@example.com", "A <a@example.com>", `\"a b\"@example.com`,
		"a@b@example.com", "a@example", "a..b@example.com", "a@-example.com", "a@[127.0.0.1]", "=?utf-8?q?b=40example.org=3e?=@example.com",
		`a\u2028b@example.com`, "a＠b@example.com", strings.Repeat("a", 65) + "@example.com", strings.Repeat("ö", 33) + "@example.com",
	} {
		cases[`"text": "Hi", "email": "`+email+`"`] = "email: "
	}
	for fields, problem := range cases {
		payload := `{"id": "a", ` + fields + `}`
		_, err := notice.Parse([]byte(payload))
		require.Error(t, err, "%.200s", fields)
		require.Regexp(t, "^"+problem, err.Error(), "%.200s", fields)
		require.Regexp(t, "^"+problem, offerJSON(t, tx, payload).Problem, "%.200s", fields)
	}
	// Postgres could not read these as JSON, and would fail the shop's transaction.
	for _, data := range []notice.Data{`{"a": "\u0000"}`, `{"\u0000": 1}`, `{"a": 1e999999999999}`, `{"a": 1e-99999}`, `{"a": `, "{\"a\": \"\xe9\"}", `{"a": 1, "a": 2}`} {
		require.Regexp(t, "^data: ", offer(t, tx, notice.Notice{ID: "a", To: "+12025550142", Template: "shipped", Data: data}).Problem, data)
	}
	require.Equal(t, enqueue.Created, offer(t, tx, notice.Notice{ID: "a", To: "+12025550142", Template: "shipped", Data: `{"half": "\ud83d"}`}).Status)
	require.NoError(t, tx.Commit(t.Context()))
	requireStored(t, pool, 1)
}

func TestARepeatComparesTheTemplateAndDataAsOffered(t *testing.T) {
	tx := begin(t, migrated(t))
	first := notice.Notice{ID: "a", To: "+12025550142", Email: "a@example.com", Template: "shipped", Data: `{"n": 9400111899223197428490, "items": [1.0, {"b": null}]}`}
	mail := notice.Notice{ID: "b", Email: "a@example.com", Text: "Hi"}
	offer(t, tx, first)
	offer(t, tx, mail)
	with := func(n notice.Notice, change func(*notice.Notice)) notice.Notice { change(&n); return n }
	cases := map[notice.Notice]enqueue.Status{
		first: enqueue.Repeated, mail: enqueue.Repeated,
		with(first, func(n *notice.Notice) { n.Data = `{"items":[1,{"b":null}],"n":9400111899223197428490}` }): enqueue.Repeated,
		with(first, func(n *notice.Notice) { n.Locale, n.Email = "fr", "" }):                                   enqueue.Repeated,
		with(first, func(n *notice.Notice) { n.Data = `{"items":[1,{"b":null}],"n":9400111899223197428491}` }): enqueue.Conflict,
		with(first, func(n *notice.Notice) { n.Data = "" }):                                                    enqueue.Conflict,
		with(first, func(n *notice.Notice) { n.Template = "delayed" }):                                         enqueue.Conflict,
		with(first, func(n *notice.Notice) { n.To = "" }):                                                      enqueue.Conflict,
		with(first, func(n *notice.Notice) { n.Template, n.Data, n.Text = "", "", "Rendered" }):                enqueue.Conflict,
		with(mail, func(n *notice.Notice) { n.Email = "A@Example.com" }):                                       enqueue.Repeated,
		with(mail, func(n *notice.Notice) { n.Email = "b@example.com" }):                                       enqueue.Conflict,
		with(mail, func(n *notice.Notice) { n.Text = "Another" }):                                              enqueue.Conflict,
		with(mail, func(n *notice.Notice) { n.To = "+12025550142" }):                                           enqueue.Conflict,
		with(mail, func(n *notice.Notice) { n.Text, n.Template = "", "shipped" }):                              enqueue.Conflict,
	}
	for _, stage := range []string{
		`SELECT`,
		`UPDATE sendonce.notice SET body = 'Rendered' WHERE id = 'a'`,
		`UPDATE sendonce.notice SET recipient = NULL, email = NULL, body = NULL, data = NULL`,
	} {
		_, err := tx.Exec(t.Context(), stage)
		require.NoError(t, err)
		for n, want := range cases {
			if strings.Contains(stage, "NULL") {
				want = enqueue.Repeated
			}
			require.Equal(t, want, offer(t, tx, n).Status, "%+v after %s", n, stage)
			stored, _ := storedContent(t, tx, n.ID)
			require.Equal(t, want == enqueue.Repeated, intake.Check(n).Repeats(stored), "the outbox's count must agree: %+v", n)
		}
	}
}
