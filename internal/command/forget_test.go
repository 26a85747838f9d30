package command

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// traces counts the stored rows that hold any of a customer's words.
func traces(shop *servicetest.Shop, pattern string) int {
	return shop.Count(`SELECT count(*) FROM (SELECT n::text FROM sendonce.notice n UNION ALL SELECT r::text FROM sendonce.reply r
		UNION ALL SELECT j::text FROM sendonce.river_job j) stored (words) WHERE words ~* '` + pattern + `'`)
}

func TestForgetTakesAnAddress(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	box := shop.AddMailbox(mailbox.Options{})
	shop.Start()
	sh := databaseShell(t, shop.DatabaseURL)
	const phone, address = "+12025550142", "Buyer@example.com"

	shop.Offer(notice.Notice{ID: "mailed", Email: address, Text: "Parcel one"}, notice.Notice{ID: "other", Email: "other@example.org", Text: "Other"})
	shop.AwaitSent("mailed")
	shop.AwaitSent("other")
	box.Inject(mailbox.LoseReply(address))
	shop.Offer(
		notice.Notice{ID: "doubted", Email: address, Text: "Parcel two"},
		notice.Notice{ID: "texted", To: phone, Email: address, Text: "Parcel three"},
		notice.Notice{ID: "later", Email: address, Text: "Parcel four", SendAfter: notice.At(time.Now().Add(time.Hour))})
	shop.Await("doubted", notice.Unconfirmed)
	shop.Await("texted", notice.Delivered)
	shop.Reply(phone, "Parcel is welcome")
	require.Regexp(t, `mailed +accepted .* Buyer@example.com +Parcel one`, sh.ok("list", "--email", " buyer@EXAMPLE.com"))
	require.NotContains(t, sh.ok("list", "--email", address), "other")

	sh.fails("--country", "forget", address, "--country", "US")
	sh.fails("the email address", "forget", "buyer@")
	require.Equal(t, "Canceled 1 notice, and erased the address and text from 4.\nErased 1 text that the customer had sent.\n", sh.ok("forget", "buyer@example.com"))
	require.Zero(t, traces(shop, "buyer@|Parcel|2025550142"))
	require.Equal(t, notice.Unconfirmed, shop.Get("doubted").State)
	require.Equal(t, "other@example.org", shop.Get("other").Email)
	require.Len(t, box.To(address), 2)
}

func TestRetentionErasesMailsToo(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	box := shop.AddMailbox(mailbox.Options{})
	box.Inject(mailbox.LoseReply("doubted@example.com"))
	shop.Start()
	shop.Offer(
		notice.Notice{ID: "mailed", Email: "mailed@example.com", Text: "Parcel one"},
		notice.Notice{ID: "doubted", Email: "doubted@example.com", Text: "Parcel two"},
		notice.Notice{ID: "texted", To: "+12025550142", Email: "texted@example.com", Text: "Parcel three", Locale: "fr"})
	shop.AwaitSent("mailed")
	shop.Await("doubted", notice.Unconfirmed)
	delivery := shop.Await("texted", notice.Delivered).History

	erased, err := customer.Of(shop.Ledger).EraseOld(t.Context(), time.Hour, 10)
	require.NoError(t, err)
	require.Zero(t, erased)
	erased, err = customer.Of(shop.Ledger).EraseOld(t.Context(), 0, 10)
	require.NoError(t, err)
	require.Equal(t, 3, erased)
	require.Zero(t, traces(shop, "example.com|Parcel|2025550142"))

	history := shop.Get("texted").History
	require.Equal(t, delivery, history[:len(history)-1])
	require.Equal(t, "Its number and text were erased.", history[len(history)-1].Note)
}
