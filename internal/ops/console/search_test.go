package console_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func (v visitor) search(query string) page {
	v.t.Helper()
	return v.get("/search?q=" + url.QueryEscape(query))
}

func TestSearchReadsWhatPeopleType(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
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

	support.search("202 555 0177").says(t, http.StatusOK, "Nothing found", "in any country")
	for _, query := range []string{"%", "_", "'", "\x00", "\xff", "<b>"} {
		nothing := support.search(query)
		nothing.says(t, http.StatusOK, "Nothing found")
		require.NotContains(t, nothing.html, "<b>")
	}
	support.search(strings.Repeat("a", 600)).says(t, http.StatusBadRequest, "too long")
	require.Equal(t, "/notices", support.search(" ").path)
	support.get("/notices/order:9").says(t, http.StatusNotFound, "No notice has that id")
}

func TestAnOrderIsFoundByItsFieldOrInsideTheID(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	for id, order := range map[string]string{
		"a": "1042", "b": "#1042", "shipped-1042-1": "", "order1042": "", "SO.1042": "",
		"c": "10421", "shipped-10421-1": "", "shipped-21042": "", "9f1042": "", "1042e": "", "parcel-1042": "77",
	} {
		shop.Offer(notice.Notice{ID: id, Order: order, To: servicetest.Phone(1), Text: id})
	}
	support, admin := asSupport(t, shop), asAdmin(t, shop)
	requireFound := func() {
		t.Helper()
		for _, typed := range []string{"1042", "%231042", "%23+1042"} {
			require.ElementsMatch(t, []string{"a", "b", "shipped-1042-1", "order1042", "SO.1042"}, support.get("/notices?order="+typed).listed(), typed)
		}
		require.Len(t, support.search("#1042").listed(), 5)
		require.Equal(t, "/notices/SO.1042", support.search("so-1042").path)
		require.Equal(t, "/notices/parcel-1042", support.search("77").path)
	}
	requireFound()
	// Closed notices are found by another index.
	admin.post(admin.get("/bulk/cancel").form(t)).says(t, http.StatusOK, "11 of 11 canceled")
	requireFound()
	admin.post("/notices/order1042/resend", "")
	require.Contains(t, support.get("/notices?order=1042").listed(), "order1042~2")
	require.Empty(t, support.get("/notices?order=2").listed())
}

func TestANationalNumberNeedsNoCountryAndFindsTheOutboxToo(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{NoWork: true, ExpectErrors: true, Env: servicetest.Env{
		"TWILIO_FROM": "", "TWILIO_MESSAGING_SERVICE_SID": "MG" + strings.Repeat("0", 32),
	}})
	shop.Options.Env["SENDONCE_OUTBOX_URL"] = shop.DatabaseURL
	shop.Start()
	shop.Offer(servicetest.Notice(42), servicetest.Notice(43))
	support := asSupport(t, shop)
	support.search("(202) 555-0142").says(t, http.StatusOK, "could not be searched whole", "shipped-42")

	shop.Exec(outbox.Schema + `INSERT INTO sendonce_outbox (payload, problem) VALUES
		('{"id": "shipped-900-1", "to": "202.555.0142", "text": "Hello."}', 'to needs its country'), ('{"to": "+44 7700 900123", oops', 'it is not JSON')`)
	require.Equal(t, "/notices/shipped-43", support.search("(202) 555-0143").path)
	for _, query := range []string{"(202) 555-0142", "+12025550142"} {
		support.search(query).says(t, http.StatusOK, "shipped-42", "Stuck", "shipped-900-1")
	}
	support.search("#900").says(t, http.StatusOK, "Stuck", "shipped-900-1")
	support.search("07700 900123").says(t, http.StatusOK, "Stuck", "oops")
	support.search("90").says(t, http.StatusOK, "Nothing found")
	support.get("/outbox?rows=stuck").says(t, http.StatusOK, "2 rows in the outbox")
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
	first := support.get("/notices")
	first.says(t, http.StatusOK, "120 notices")
	second := support.get(first.next())
	second.says(t, http.StatusOK, "51–100 of 120")
	support.get(support.search("shipped-").next()).says(t, http.StatusOK, "51–100 of 120")
	back := support.get(support.get(second.next()).link(t, "Previous page"))
	require.Equal(t, second.listed(), back.listed())
	require.Equal(t, second.next(), back.next())
	back = support.get(back.link(t, "Previous page"))
	require.Equal(t, first.listed(), back.listed())
	require.NotContains(t, back.text, "Previous page")

	shop.Exec(`UPDATE lab.entry SET created_at = '2020-03-01 14:30Z' WHERE id IN ('shipped-7', 'shipped-8')`)
	asAdmin(t, shop).post("/notices/shipped-8/cancel", "")
	require.Equal(t, []string{"shipped-8", "shipped-7"}, support.get("/notices?state=&reason=&since=2020-03-01T14:30&until=2020-03-01T14:31").listed())
	require.Equal(t, []string{"shipped-8"}, support.get("/notices?reason=canceled&until=2021-01-01").listed())
	support.get("/notices?reason=none&until=2021-01-01").says(t, http.StatusOK, "1 notice", "shipped-7")
	support.get("/notices?since=soon").says(t, http.StatusBadRequest, "time could not be read")
	support.get("/notices?reason=lost").says(t, http.StatusBadRequest, "No such reason")
	support.get("/notices?state=delivered").says(t, http.StatusOK, "no such notices")
	support.get("/notices?state=failed").says(t, http.StatusBadRequest, "No such state")
	support.get("/notices?cursor=x").says(t, http.StatusBadRequest, "link is damaged")
}

func TestAnOrderIsFoundAsPeopleSayIt(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	for id, order := range map[string]string{"a": "SO-2001", "b": "0002002", "c": "#1042", "d": "SO-12001", "e": "ORDER-77", "f": "2026-0042", "shipped-0003003-1": "", "2027-4004-eu": "", "eu7-005005-12": ""} {
		shop.Offer(notice.Notice{ID: id, Order: order, To: servicetest.Phone(1), Text: id})
	}
	shop.Offer(notice.Notice{ID: "g", To: "+12025550142", Text: "Hello."})
	support := asSupport(t, shop)
	for query, id := range map[string]string{
		"2001": "a", "so 2001": "a", "SO2001": "a", "2002": "b", "0002002": "b", "Order #1042": "c", "order no. 1042": "c", "#1042.2": "c", "1,042": "c", "1042.": "c",
		"12,001": "d", "order-77": "e", "2026-0042": "f", "3003": "shipped-0003003-1", "12,025,550,142": "g",
		"0003003-1": "shipped-0003003-1", "4004": "2027-4004-eu", "2027-4004": "2027-4004-eu", "5005": "eu7-005005-12",
	} {
		require.Equal(t, "/notices/"+id, support.search(query).path, query)
	}
	for _, query := range []string{"PO-2001", "200", "104", "303", "1"} {
		support.search(query).says(t, http.StatusOK, "Nothing found")
	}

	for _, order := range []string{"#1050", "#1042", "#1051"} {
		require.NoError(t, installation.Of(shop.Ledger).CountShopifySkip(t.Context(), "default", installation.SkipNoContact, order))
	}
	skipped := support.search("1050")
	skipped.says(t, http.StatusOK, "Order #1050 Skipped for no usable contact. Nobody was told")
	require.NotContains(t, skipped.text, "Nothing found")
	require.Equal(t, []string{"c"}, support.search("1042").listed(), "one parcel's notice does not hide that another was skipped")
}

func TestANumberIsFoundUnderItsOtherSpelling(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	shipped := notice.At(time.Now())
	shop.Offer(notice.Notice{ID: "a", To: "+5491155550142", Text: "Hola.", OccurredAt: shipped}, notice.Notice{ID: "b", To: "+551187654321", Text: "Oi."})
	support := asSupport(t, shop)
	for query, id := range map[string]string{"+54 11 5555-0142": "a", "11 5555-0142": "a", "+54 9 11 5555-0142": "a", "+55 11 98765-4321": "b"} {
		found := support.search(query)
		found.says(t, http.StatusOK)
		require.Equal(t, "/notices/"+id, found.path, query)
	}
}
