package api_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// Each token's secret is its name, after "secret-".
const brandsAndTokens = `
brands:
  acme: {routes: [default]}
  zenith: {routes: [default]}
tokens:
  acme: {token: secret-acme, may: [offer, read, act], brands: [acme]}
  offer: {token: secret-offer, may: [offer]}
  read: {token: secret-read, may: [read]}
  act: {token: secret-act, may: [act]}
`

func withTokens(t *testing.T, options servicetest.Options) *client {
	path := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(path, []byte(brandsAndTokens), 0o600))
	options.Env = servicetest.Env{"SENDONCE_CONFIG": path, "SENDONCE_PUBLIC_URL": ""}
	return start(t, options)
}

func (c *client) as(name string) *client {
	return &client{Shop: c.Shop, t: c.t, authorization: "Bearer secret-" + name}
}

func (c *client) offer(n notice.Notice) answer { return c.post("/v1/notices", marshal(c.t, n)) }

func (c *client) batchStatuses(notices ...notice.Notice) (statuses []int) {
	for _, result := range decode[struct{ Results []struct{ Status int } }](c.post("/v1/notices/batch", `{"notices":`+marshal(c.t, notices)+`}`), 200).Results {
		statuses = append(statuses, result.Status)
	}
	return statuses
}

func branded(n int, brand string) notice.Notice {
	one := servicetest.Notice(n)
	one.Brand = brand
	return one
}

func TestAnUnknownBrandIsRefusedUnlessItsNoticeIsStored(t *testing.T) {
	c := withTokens(t, intakeOnly)
	c.Offer(branded(1, "gone"))
	require.Equal(t, notice.WaitUnconfigured, c.offer(branded(1, "Gone")).record(200).Reason)
	require.Contains(t, c.offer(branded(2, "gone")).problem(422, "brand"), "SENDONCE_CONFIG")
	require.Equal(t, "acme", c.offer(branded(2, "Acme ")).record(201).Brand)
	c.offer(branded(2, "")).problem(409, "id")
	require.Equal(t, []int{200, 422, 201, 409, 422}, c.batchStatuses(branded(1, "gone"), branded(3, "gone"), branded(3, ""), branded(3, "acme"), branded(4, "a b")))
	require.Equal(t, 3, c.stored())
}

func TestEachRouteNeedsItsRight(t *testing.T) {
	c := withTokens(t, intakeOnly)
	for right, want := range map[string]int{"offer": 2, "read": 6, "act": 6} {
		allowed := 0
		c.as(right).callEveryRoute(func(path string, got answer) {
			if got.status == 403 {
				require.Contains(t, got.problem(403, ""), "the token "+right+" may not")
			} else if path != "/v1/openapi.json" {
				allowed++
			}
		})
		require.Equal(t, want, allowed, right)
	}
	c.as("nobody").get("/v1/notices").problem(401, "")
}

func TestATokenThatMayNotReadReadsNothingFromItsAnswers(t *testing.T) {
	c := withTokens(t, intakeOnly)
	stored := servicetest.Notice(1)
	stored.Order = "A-77"
	c.as("offer").offer(stored).record(201)
	repeat := c.as("offer").offer(servicetest.Notice(1)).record(200)
	require.Equal(t, readback.Record{
		ID: stored.ID, To: stored.To, Text: stored.Text, Brand: "default", Channel: notice.SMS,
		State: notice.Pending, Sequence: repeat.Sequence, CreatedAt: repeat.CreatedAt,
	}, repeat)
	for _, action := range []string{"cancel", "resend"} {
		got := c.as("act").post("/v1/notices/shipped-1/"+action, "")
		require.Less(t, got.status, 300)
		require.NotRegexp(t, `\+1202|has shipped|A-77`, string(got.body))
	}
	var by []string
	for _, event := range c.as("read").get("/v1/notices/shipped-1").record(200).History {
		by = append(by, event.By)
	}
	require.Equal(t, []string{"", "offer (api)", "act (api)", "act (api)"}, by)
}

func TestATokenLearnsOnlyThatAnotherBrandsIDIsTaken(t *testing.T) {
	c := withTokens(t, intakeOnly)
	c.Offer(branded(1, "zenith"), branded(2, "acme"), branded(3, ""), branded(4, "acme"))
	acme := c.as("acme")
	for _, id := range []string{"shipped-1", "shipped-3", "a%00"} {
		require.Equal(t, acme.get("/v1/notices/none").problem(404, "id"), acme.get("/v1/notices/"+id).problem(404, "id"))
		for _, action := range []string{"/cancel", "/resend", "/resolve"} {
			for _, body := range []string{"", "{", `{"absent": true}`} {
				require.Equal(t, acme.post("/v1/notices/none"+action, body).problem(404, "id"), acme.post("/v1/notices/"+id+action, body).problem(404, "id"))
			}
		}
	}
	require.Equal(t, notice.Pending, c.Get("shipped-1").State)

	type listed struct {
		Notices    []readback.Record
		NextCursor string `json:"next_cursor"`
	}
	cursor := decode[listed](c.get("/v1/notices?limit=1"), 200).NextCursor
	for query, want := range map[string]int{
		"": 2, "prefix=ship": 2, "state=pending": 2, "brand=Acme": 2, "cursor=" + cursor: 1,
		"id=shipped-1&id=shipped-2": 1, "order=1": 0, "to=" + servicetest.Phone(1): 0, "prefix=shipped-3&limit=1": 0,
	} {
		got := decode[listed](acme.get("/v1/notices?"+query), 200)
		require.Len(t, got.Notices, want, query)
		require.Empty(t, got.NextCursor)
		for _, record := range got.Notices {
			require.Equal(t, "acme", record.Brand)
		}
	}
	require.Equal(t, acme.get("/v1/notices?brand=none").problem(403, "brand"), acme.get("/v1/notices?brand=zenith").problem(403, "brand"))

	wrongGuess := branded(1, "acme")
	wrongGuess.Text = "Something else."
	require.Equal(t, acme.offer(wrongGuess).problem(409, "id"), acme.offer(branded(1, "acme")).problem(409, "id"))
	for _, n := range []notice.Notice{branded(1, "zenith"), branded(3, ""), branded(9, "zenith"), branded(9, "none")} {
		require.Equal(t, "brand: must be one of this token's: acme; when omitted it is default", acme.offer(n).problem(403, "brand"))
	}
	require.Equal(t, []int{403, 403, 409, 200, 201}, acme.batchStatuses(branded(1, "zenith"), branded(3, ""), branded(1, "acme"), branded(2, "acme"), branded(5, "acme")))

	// A number that is refused today is still compared with what the first release made of it.
	c.Offer(notice.Notice{ID: "old", To: "+49171392004243", Text: "Hi"})
	misread := notice.Notice{ID: "old", To: "0171 3920042/43", Country: "DE", Text: "Hi"}
	c.offer(misread).record(200)
	acme.offer(misread).problem(422, "to")
	misread.Brand = "acme"
	acme.offer(misread).problem(422, "to")
}

func TestNeitherATwinNorARefusalShowsAnotherBrandsNotice(t *testing.T) {
	c := withTokens(t, servicetest.Options{NoWork: true, Unverified: true})
	acme, theirs, twin, ours := c.as("acme"), branded(1, "zenith"), branded(1, "acme"), branded(2, "acme")
	twin.ID = "second"
	c.PublishBrands(map[string][]string{"acme": {"default"}})
	c.Offer(theirs, twin, ours)
	lost := &gateway.Error{Class: gateway.Unknown, Detail: "no reply"}
	c.LeaveInDoubt(theirs, true, lost)
	c.LeaveInDoubt(ours, false, lost)
	c.Exec(`UPDATE lab.entry SET reason = 'twin' WHERE id = 'second';
		INSERT INTO sendonce.event SELECT seq, 0, 0, '{"state":"pending","reason":"twin","note":"The same text is in doubt."}' FROM sendonce.notice WHERE id = 'second'`)
	for _, path := range []string{"/v1/notices/second", "/v1/notices?id=second"} {
		require.Contains(t, string(c.get(path).body), "twin")
		require.NotRegexp(t, "twin|same text|identical", string(acme.get(path).body))
	}
	require.Empty(t, acme.offer(twin).record(200).Reason)
	acme.get("/v1/notices?reason=twin").problem(403, "reason")

	claim := `{"message_id": "` + c.Sim.Texts(theirs.To)[0].ID + `"}`
	require.Contains(t, c.post("/v1/notices/shipped-2/resolve", claim).problem(409, ""), "another number")
	require.Equal(t, acme.post("/v1/notices/shipped-2/resolve", `{"message_id": "SM`+strings.Repeat("f", 32)+`"}`).problem(409, ""),
		acme.post("/v1/notices/shipped-2/resolve", claim).problem(409, ""))
	c.post("/v1/notices/shipped-1/resolve", claim).record(200)
	require.Contains(t, c.post("/v1/notices/shipped-2/resolve", claim).problem(409, ""), "shipped-1")
	require.Equal(t, "that message id is taken", acme.post("/v1/notices/shipped-2/resolve", claim).problem(409, ""))
}
