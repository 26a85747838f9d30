package command

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestMarksMeanTheSameAtEveryDoor(t *testing.T) {
	t.Parallel()
	shop, doors := everyDoor(t, true)
	const trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	for name, offer := range doors {
		require.Empty(t, offer(`{"id": "a-`+name+`", "to": "+12025550142", "text": "Hi", "parcel": "p", "priority": "high", "metadata": {"a": "b"}, "traceparent": "`+trace+`"}`), name)
		read := shop.Get("a-" + name)
		require.Equal(t, []string{"p", "high", `{"a": "b"}`, trace}, []string{read.Parcel, string(read.Priority), string(read.Metadata), read.TraceParent}, name)
		require.Empty(t, offer(`{"id": "w-`+name+`", "withdraw": true, "parcel": "q"}`), name)
		require.True(t, shop.Get("w-"+name).Withdraw, name)
		require.Empty(t, offer(`{"id": "t-`+name+`", "already_told": true}`), name)
		require.Empty(t, offer(`{"id": "t-`+name+`", "to": "+12025550142", "text": "Hi"}`), name)
		require.True(t, shop.Get("t-"+name).AlreadyTold, name)
		require.Contains(t, offer(`{"id": "x-`+name+`", "withdraw": true}`), "parcel: is required", name)
	}
}

func TestIDsThatWereAlreadyToldSendNothingLater(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh, notices := databaseShell(t, shop.DatabaseURL), servicetest.Notices(1, 5)
	for _, file := range []string{
		"id\nshipped-1\n",
		"ID,To,Text,Already told,Send after\nshipped-2,1.20256E+10,#N/A,no,soon\n",
		asLines(t, notices[2]),
		`[{"id": "shipped-4"}]`,
		"id,order,Shipped At\nold-1,1,2026-12-30 10:00:00\n",
		"id,Date\nold-3,30/12/2026\n",
		"id,Ship Date\nold-4,#####\n",
	} {
		require.Contains(t, sh.typing(file).ok("send", "-", "--already-told", "--dry-run"), "1 created, 0 repeated, 0 refused")
		require.Equal(t, "1 created, 0 repeated, 0 refused.\n", sh.typing(file).ok("send", "-", "--already-told"))
	}
	require.Contains(t, sh.typing("id,Ship Date,order\nshipped-5,,5\n").run("send", "-", "--already-told").stderr, "may not have shipped")
	require.Equal(t, "1 created, 4 repeated, 0 refused.\n", sh.typing(asLines(t, notices...)).ok("send"))
	for _, told := range notices[:4] {
		require.Equal(t, notice.ToldElsewhere, shop.Await(told.ID, notice.NotSent).Reason)
	}
	shop.AwaitSent("shipped-5")
	require.Equal(t, 1, shop.Sim.PostCount())

	shown := sh.ok("show", "shipped-1")
	require.Contains(t, shown, "You were told by our earlier system")
	require.NotRegexp(t, "erased|cancel|template", shown+sh.ok("list"))
}

func TestATableHasColumnsForTheMarks(t *testing.T) {
	t.Parallel()
	sh := databaseShell(t, pgtest.Migrated(t))
	sent := sh.typing(`id,to,Parcel,Priority,Withdraw,Metadata
a,+12025550142,p-1,High,FALSE,"{""customer"": ""c-17""}"
b,,p-1,,TRUE,
c,+12025550143,p-2,,maybe,
d,+12025550143,p-2,Express,,
`).fails("2 lines refused", "send", "-", "--template", "shipped", "--expires-at", "2126-01-01T00:00:00Z")
	require.Contains(t, sent.stderr, "line 4: withdraw: must be true or false")
	require.Contains(t, sent.stderr, "line 5: priority: must be high or normal")
	require.Equal(t, "1 created, 0 repeated, 0 refused.\n", sh.typing("id,parcel,withdraw\ne,p-3,yes\n").ok("send"))

	listed := decoded[noticeList](t, sh.ok("list", "--parcel", "p-1", "--json")).Notices
	require.Len(t, listed, 2)
	require.True(t, listed[0].Withdraw)
	require.Equal(t, notice.High, listed[1].Priority)
	require.JSONEq(t, `{"customer": "c-17"}`, string(listed[1].Metadata))
	require.JSONEq(t, `{"parcel": "p-1", "priority": "High"}`, string(listed[1].Data), "a template that printed these columns still can")
	require.Regexp(t, `(?s)Parcel.*p-1.*Priority.*high.*Metadata.*c-17`, sh.ok("show", "a"))
	sh.fails("must not be empty", "list", "--parcel", "")
	sh.fails("--withdraw is for one notice", "send", "-", "--withdraw")
}
