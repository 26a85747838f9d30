package notice_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/notice"
)

const everyField = `{"id": "a", "to": "(202) 555-0142", "country": "US", "text": "Shipped \ud83d\udce6",
	"occurred_at": "2026-03-01T14:30:00+05:30", "time_zone": " Asia/Kolkata ",
	"send_after": "2026-03-02T00:00:00Z", "expires_at": "2026-03-03T00:00:00Z"}`

// with adds fields to the least that a notice can be.
func with(fields string) string {
	return `{` + fields + `, "id": "a", "to": "+12025550142", "text": "Shipped"}`
}

func TestParseReadsEveryField(t *testing.T) {
	t.Parallel()
	for _, saved := range []string{everyField, "\ufeff \r\n" + everyField + "\r\n"} {
		got, err := notice.Parse([]byte(saved))
		require.NoError(t, err)
		require.Equal(t, notice.Notice{
			ID: "a", To: "+12025550142", Text: "Shipped 📦", OccurredAt: "2026-03-01T14:30:00+05:30", TimeZone: "Asia/Kolkata",
			SendAfter: "2026-03-02T00:00:00Z", ExpiresAt: "2026-03-03T00:00:00Z",
		}, got)
	}
}

func TestParseTakesNullAndEmptyAsNotGiven(t *testing.T) {
	t.Parallel()
	got, err := notice.Parse([]byte(with(`"send_after": null, "country": null, "expires_at": ""`)))
	require.NoError(t, err)
	require.Equal(t, notice.Notice{ID: "a", To: "+12025550142", Text: "Shipped"}, got)
}

func TestParseFitsTheLongestTextFullyEscaped(t *testing.T) {
	t.Parallel()
	got, err := notice.Parse([]byte(`{"id": "a", "to": "+12025550142", "text": "` + strings.Repeat(`\ud83d\udce6`, 1600) + `"}`))
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("📦", 1600), got.Text)
}

func TestParseNamesTheCauseAndKeepsTheID(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ data, want, id string }{
		{"", "must be valid JSON", ""},
		{`{"id": "a", "to": "+1202`, "must be valid JSON", ""},
		{everyField + everyField, "must be valid JSON", ""},
		{strings.Repeat("[", 20000), "must be valid JSON", ""},
		{" null", "must be a JSON object", ""},
		{"[" + everyField + "]", "must be a JSON object", ""},
		{with(`"country": "` + "\xe9" + `"`), "must be UTF-8", ""},
		{everyField + strings.Repeat(" ", notice.MaxJSONBytes), "at most 32 KiB", ""},
		{`{}`, "id: must be", ""},
		{with(`"sendAfter": "2026-03-02T00:00:00Z"`), "sendAfter: is not a field", "a"},
		{with(`"a\u0000\nb": 1`), `"a\x00\nb": is not a field`, "a"},
		{with(`"to": "+12025550143"`), "to: is given twice", "a"},
		{with(`"send_after": 1772375400`), "send_after: must be a string", "a"},
		{`{"to": 12025550142, "id": "a", "text": "Shipped"}`, "to: must be a string", "a"},
		{`{"id": "a", "to": "+12025550142", "text": "Shipped\u0000"}`, "text: must not hold a NUL", "a"},
	} {
		got, err := notice.Parse([]byte(c.data))
		require.ErrorContains(t, err, c.want)
		require.Equal(t, c.id, got.ID, c.want)
		require.NotRegexp(t, "555|Shipped", err.Error())
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyField))
	f.Add([]byte(with(`"time_zone": null`)))
	f.Add([]byte(`{"id":"a","to":"0044 (0)7700 900123","text":"\ud83d","x":[{}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := notice.Parse(data)
		if err != nil {
			require.ErrorAs(t, err, new(*notice.FieldError))
			// The problem is stored beside a refused outbox row, so Postgres must accept it.
			require.True(t, utf8.ValidString(err.Error()))
			require.NotContains(t, err.Error(), "\x00")
			return
		}
		requireKept(t, n)
		written, err := json.Marshal(n)
		require.NoError(t, err)
		again, err := notice.Parse(written)
		require.NoError(t, err)
		require.Equal(t, n, again)
	})
}
