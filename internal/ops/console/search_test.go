package console_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func (v visitor) search(query string) page {
	v.t.Helper()
	return v.get("/search?q=" + url.QueryEscape(query))
}

func TestSearchReadsWhatPeopleType(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_COUNTRIES": "GB"}})
	shop.Offer(
		notice.Notice{ID: "order:7.a", To: "+12025550142", Text: "One."},
		notice.Notice{ID: "order:8", To: "+442079460018", Text: "Two."},
		notice.Notice{ID: "2025550143", To: "+12025550199", Text: "Three."},
		notice.Notice{ID: "parcel", To: "+12025550143", Text: "Four."},
	)
	support := asSupport(t, shop)
	for query, id := range map[string]string{
		"order:7.a": "order:7.a", " order:8\u200b\n": "order:8",
		"+1 (202) 555-0142": "order:7.a", "(202) 555-0142": "order:7.a", "\u202a1-202-555-0142\u202c": "order:7.a", "tel:+12025550142": "order:7.a",
		"020 7946 0018": "order:8", "0044 20 7946 0018": "order:8", "442079460018": "order:8",
	} {
		require.Equal(t, "/notices/"+id, support.search(query).path, query)
	}
	require.Equal(t, []string{"order:7.a", "order:8"}, support.search("order").listed())
	require.Equal(t, []string{"parcel"}, support.search("parc").listed(), "a part of an id is no exact hit")
	require.Equal(t, []string{"2025550143", "parcel"}, support.search("2025550143").listed(), "digits are an id and a number")

	support.search("202 555 0177").says(t, http.StatusOK, "Nothing found", "+1 202-555-0177", "country code")
	for _, query := range []string{"%", "_", "'", "\x00", "\xff", "<b>"} {
		nothing := support.search(query)
		nothing.says(t, http.StatusOK, "Nothing found")
		require.NotContains(t, nothing.html, "<b>")
	}
	support.search(strings.Repeat("a", 600)).says(t, http.StatusBadRequest, "too long")
	require.Equal(t, "/notices", support.search(" ").path)
	support.get("/notices/order:9").says(t, http.StatusNotFound, "No notice has that id")
}

func TestSearchAsksForTheCountryThatItCannotKnow(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"TWILIO_FROM": "MyShop"}})
	shop.Offer(servicetest.Notice(42))
	asked := asSupport(t, shop).search("(202) 555-0142")
	asked.says(t, http.StatusOK, "starting with + and its country code")
	require.NotContains(t, asked.text, "Nothing found")
}

func TestPagesHoldEachNoticeOnce(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	notices := servicetest.Notices(1, 120)
	var ids []string
	for i := range notices {
		notices[i].To, ids = servicetest.Phone(1), append(ids, notices[i].ID)
	}
	shop.Offer(notices...)
	support := asSupport(t, shop)
	for _, path := range []string{"/notices", "/notices?state=pending", "/search?q=shipped-", "/search?q=202-555-0101"} {
		var seen []string
		for path != "" {
			p := support.get(path)
			require.LessOrEqual(t, len(p.listed()), 50)
			seen, path = slices.Concat(seen, p.listed()), p.next()
		}
		require.ElementsMatch(t, ids, seen)
	}
	support.get("/notices?state=delivered").says(t, http.StatusOK, "no such notices")
	support.get("/notices?state=failed").says(t, http.StatusBadRequest, "No such state")
	support.get("/notices?cursor=x").says(t, http.StatusBadRequest, "link is damaged")
}
