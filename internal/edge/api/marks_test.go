package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	headerTrace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	ownTrace    = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00"
)

func TestMarksReadBackAndAParcelIsListed(t *testing.T) {
	c := start(t, intakeOnly)
	marked := servicetest.Notice(1)
	marked.Parcel, marked.Priority, marked.Metadata = "p-1", notice.High, `{"customer": "c-17"}`
	c.offer(marked).record(201)
	read := c.get("/v1/notices/" + marked.ID).record(200)
	require.Equal(t, []string{"p-1", "high", `{"customer":"c-17"}`}, []string{read.Parcel, string(read.Priority), string(read.Metadata)})

	// Neither needs the mail server that a notice with no number does.
	require.True(t, c.post("/v1/notices", `{"id": "gone", "withdraw": true, "parcel": "p-1"}`).record(201).Withdraw)
	require.True(t, c.post("/v1/notices", `{"id": "told", "already_told": true, "parcel": "p-10"}`).record(201).AlreadyTold)
	c.post("/v1/notices", `{"id": "gone", "withdraw": true, "parcel": "p-2"}`).problem(409, "id")
	c.post("/v1/notices", `{"id": "other", "withdraw": true}`).problem(422, "parcel")
	c.post("/v1/notices", `{"id": "told", "to": "+12025550142", "template": "unknown"}`).record(200)
	c.post("/v1/notices/told/resend", ``).problem(409, "")

	listed := decode[struct{ Notices []readback.Record }](c.get("/v1/notices?parcel=p-1"), 200).Notices
	require.Len(t, listed, 2)
	require.Equal(t, []string{"gone", marked.ID}, []string{listed[0].ID, listed[1].ID})
	c.get("/v1/notices?parcel=").problem(400, "parcel")
}

func TestTheTraceparentHeaderServesANoticeThatHasNone(t *testing.T) {
	c := start(t, intakeOnly)
	notices := servicetest.Notices(1, 5)
	notices[1].TraceParent, notices[2].TraceParent = ownTrace, "broken"
	c.traceParent = headerTrace
	require.Equal(t, []int{201, 201, 201}, c.batchStatuses(notices[:3]...))
	c.offer(notices[3]).record(201)
	c.traceParent = "broken"
	c.offer(notices[4]).record(201)
	for i, want := range []string{headerTrace, ownTrace, headerTrace, headerTrace, ""} {
		require.Equal(t, want, c.Get(notices[i].ID).TraceParent, i)
	}
}

func TestARepeatOfAnotherBrandsToldIDShowsNothingOfIt(t *testing.T) {
	c := withTokens(t, intakeOnly)
	c.Offer(notice.Notice{ID: "shipped-1", AlreadyTold: true, Brand: "zenith", Order: "secret", Parcel: "secret", Metadata: `{"a": "secret"}`})
	repeat := c.as("acme").offer(branded(1, "acme"))
	require.True(t, repeat.record(200).AlreadyTold)
	require.NotRegexp(t, "secret|zenith", string(repeat.body))
}
