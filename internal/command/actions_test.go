package command

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// leaveUnconfirmed records a post an hour ago whose outcome nobody saw.
func leaveUnconfirmed(t *testing.T, shop *servicetest.Shop, id string) {
	_, err := shop.Ledger.Change(t.Context(), id, func(e *lifecycle.Entry) error {
		attempt, err := e.Begin(shop.Actions().Routes.Routes[0].Gateway.Contract(), e.JobID, false)
		e.Fail(attempt, &gateway.Error{Class: gateway.Unknown, Detail: "it timed out"}, false)
		return err
	})
	require.NoError(t, err)
	shop.Exec(`UPDATE lab.entry SET first_post_at = now() - interval '1 hour', last_post_at = now() - interval '1 hour' WHERE id = '` + id + `'`)
}

// onRead runs a function when the prompt reads its answer.
type onRead func()

func (f onRead) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestPauseAndOneCancelStopABacklog(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Offer(servicetest.Notice(0))
	shop.AwaitSent("shipped-0")
	sh.ok("pause")
	shop.Offer(servicetest.Notices(1, 1200)...)

	sh.fails("either ids or filters", "cancel")
	sh.fails("either ids or filters", "cancel", "shipped-1", "--state", "pending")
	sh.fails("must not be empty", "cancel", "--state", "pending", "--prefix", "", "--confirm", "5000")
	sh.fails("pass --confirm 1200", "cancel", "--prefix", "shipped-")
	sh.typing("y\n").fails("nothing was changed", "cancel", "--prefix", "shipped-")
	sh.fails("the count is now 1200", "cancel", "--prefix", "shipped-", "--confirm", "1199")
	planned := decoded[plan](t, sh.ok("cancel", "--prefix", "shipped-", "--dry-run", "--json"))
	require.Equal(t, []int{1200, 1}, []int{planned.Count, planned.Skipped})
	require.EqualValues(t, 1200, shop.Status().Counts[notice.Pending])

	sh.stdin = io.MultiReader(onRead(func() { shop.Offer(servicetest.Notice(2000)) }), strings.NewReader("1,200\r\n"))
	require.Equal(t, "1200 canceled.\n", sh.ok("cancel", "--prefix", "shipped-"))
	require.Contains(t, sh.ok("show", "shipped-7"), "By "+operatorName())
	sh.ok("resume")
	shop.AwaitSent("shipped-2000")
	require.Equal(t, 2, shop.Sim.MessageCount())
}

func TestCancelSumsUpWhatItCouldNotDo(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	shop.Offer(servicetest.Notices(0, 2)...)
	leaveUnconfirmed(t, shop, "shipped-1")
	r := sh.fails("1 notice could not be canceled", "cancel", "shipped-0", "shipped-1", "shipped-0", "nobody")
	require.Contains(t, r.stdout, "1 canceled, 1 left in doubt, 1 refused.")
	require.Equal(t, notice.Unconfirmed, shop.Get("shipped-1").State)
	require.Contains(t, sh.ok("cancel", "--since", "1d"), "0 canceled")
	require.Regexp(t, `unchanged +it was already canceled`, sh.ok("cancel", "shipped-0"))
}

func TestBulkResendMakesOneEachAndSparesThoseWhoGotTheirText(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	for n := 1; n <= 3; n++ {
		shop.Sim.Script(servicetest.Phone(n), simulator.Refuse(21408))
	}
	shop.Offer(servicetest.Notices(0, 4)...)
	for _, n := range servicetest.Notices(0, 4) {
		shop.Await(n.ID, notice.NotSent, notice.Delivered)
	}
	require.Contains(t, sh.ok("resend", "--prefix", "shipped-", "--confirm", "3"), "3 resent.")
	for _, n := range servicetest.Notices(1, 3) {
		shop.AwaitSent(n.ID + "~2")
	}
	require.Equal(t, "0 resent.\n", sh.ok("resend", "--prefix", "shipped-", "--confirm", "3"))
	require.Contains(t, sh.ok("resend", "shipped-1"), "already resent as shipped-1~2")
	for n := range 4 {
		require.Len(t, shop.Sim.Texts(servicetest.Phone(n)), 1)
	}
	shop.Await("shipped-0", notice.Delivered)
	require.Contains(t, decoded[plan](t, sh.ok("resend", "--state", "delivered", "--dry-run", "--json")).IDs, "shipped-0")
}

func TestAnActionRefusesAFlagThatItWouldIgnore(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	shop.Offer(servicetest.Notices(0, 2)...)
	for _, command := range []string{"cancel", "resend", "list"} {
		sh.fails("--country is not a filter", command, "--state", "pending", "--country", "DE")
	}
	sh.fails("--country is not a filter", "cancel", "shipped-0", "--country", "DE")
	sh.fails("to correct a number, write --new-to", "resend", "shipped-0", "--to", "+12025550143")
	sh.fails("to correct a number, write --new-to", "resend", "shipped-0", "--to", "202 555 0143")
	sh.fails("take one id", "resend", "--state", "not_sent", "--new-text", "Hello")
	sh.fails("must not be empty", "resend", "shipped-0", "--new-to", "")
	require.EqualValues(t, 2, shop.Status().Counts[notice.Pending])
}

func TestResendCorrectsTheNumberAndText(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Sim.Script(servicetest.Phone(0), simulator.Refuse(simulator.CodeInvalidNumber))
	shop.Offer(servicetest.Notice(0))
	shop.Await("shipped-0", notice.NotSent)
	require.Contains(t, sh.ok("show", "shipped-0"), "twilio:21211")

	sh.ok("resend", "shipped-0", "--new-to", "(202) 555-0143", "--country", "US", "--new-text", "It has left.")
	sh.fails("another number or text", "resend", "shipped-0", "--new-to", "+12025550144")
	shop.AwaitSent("shipped-0~2")
	require.Equal(t, "It has left.", shop.Sim.Texts("+12025550143")[0].Body)
	require.Equal(t, 1, shop.Sim.MessageCount())
}

func TestBulkResendSkipsWhatChangedWhileItAsked(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := shellAt(t, shop)
	shop.Offer(servicetest.Notices(0, 3)...)
	for _, n := range servicetest.Notices(0, 3) {
		leaveUnconfirmed(t, shop, n.ID)
	}
	sh.ok("cancel", "shipped-2")
	sh.ok("resolve", "--absent", "--state", "unconfirmed", "--confirm", "3")
	late := shop.Sim.Inject(simulator.Message{To: servicetest.Phone(0), Body: servicetest.Notice(0).Text})

	sh.stdin = io.MultiReader(onRead(func() { shellAt(t, shop).ok("resolve", "shipped-0", "--message-id", late.ID) }), strings.NewReader("2\n"))
	require.Contains(t, sh.fails("1 notice could not be resent", "resend", "--reason", "absent").stdout, "changed since you confirmed")
	for id, successor := range map[string]string{"shipped-0": "", "shipped-1": "shipped-1~2", "shipped-2": ""} {
		require.Equal(t, successor, shop.Get(id).ResentAs)
	}
}

func TestResolve(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_SETTLE": "30m"}})
	sh := shellAt(t, shop)
	notices := servicetest.Notices(0, 5)
	shop.Offer(notices...)
	for _, n := range notices[:4] {
		leaveUnconfirmed(t, shop, n.ID)
	}
	shop.Exec(`UPDATE lab.entry SET last_post_at = now() WHERE id = 'shipped-3'`)
	byHand := shop.Sim.Inject(simulator.Message{To: notices[0].To, Body: "Rewritten"})
	byLookup := shop.Sim.Inject(simulator.Message{To: notices[1].To, Body: notices[1].Text})

	sh.fails("either --message-id or --absent", "resolve", "shipped-0")
	sh.fails("takes one id", "resolve", "--state", "unconfirmed", "--message-id", byHand.ID)
	sh.fails("went to another number", "resolve", "shipped-0", "--message-id", byLookup.ID)
	sh.fails("could still become a text", "resolve", "shipped-3", "--absent")
	sh.fails("has another text; if you are sure all the same, add --force", "resolve", "shipped-0", "--message-id", byHand.ID)
	sh.ok("resolve", "shipped-0", "--message-id", byHand.ID, "--force")
	require.Contains(t, sh.ok("resolve", "--absent", "--prefix", "shipped-", "--confirm", "2"), "1 resolved, 1 found sent.")
	require.Equal(t, byHand.ID, shop.Get("shipped-0").MessageID)
	require.Equal(t, byLookup.ID, shop.Get("shipped-1").MessageID)
	require.Equal(t, notice.Absent, shop.Get("shipped-2").Reason)
	require.Equal(t, notice.Unconfirmed, shop.Get("shipped-3").State)
	require.Contains(t, sh.ok("resend", "--reason", "absent", "--dry-run"), "For 1 of them, it was never proved")
	require.Contains(t, sh.ok("resend", "shipped-2"), "It was never proved that shipped-2 was not sent")
}

func TestResolveWaitsOutTheSettleTimeOfTheService(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true, Unverified: true, Env: servicetest.Env{"SENDONCE_SETTLE": "2h"}})
	shop.Offer(servicetest.Notice(0))
	leaveUnconfirmed(t, shop, "shipped-0")
	sh := shellAt(t, shop)
	sh.env = slices.DeleteFunc(sh.env, func(entry string) bool { return strings.HasPrefix(entry, "SENDONCE_SETTLE=") })
	sh.fails("could still become a text", "resolve", "shipped-0", "--absent")
}

func TestForgetNamesWhatItHadToLeave(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Offer(notice.Notice{ID: "a", To: "+12025550142", Text: "One"}, notice.Notice{ID: "b", To: "+12025550142", Text: "Two"}, servicetest.Notice(0))
	leaveUnconfirmed(t, shop, "b")
	r := sh.fails("still held by 1 open notice", "forget", "(202) 555-0142", "--country", "US")
	require.Equal(t, "Canceled 1 notice, and erased the number and text from 1.\nLeft b, which is still open.\n", r.stdout)
	require.Regexp(t, `To +\(erased\)`, sh.ok("show", "a"))
	require.Equal(t, servicetest.Phone(0), shop.Get("shipped-0").To)
}
