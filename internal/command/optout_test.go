package command

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ops/doctor"
	"github.com/sendonce/sendonce/internal/ops/optouts"
	"github.com/sendonce/sendonce/notice"
)

func TestOptOutAddsChecksAndLifts(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh, waiting := databaseShell(t, shop.DatabaseURL), servicetest.Notice(42)
	shop.PublishBrands(map[string][]string{"default": {"default"}, "acme": {"default"}})
	shop.Offer(waiting)

	require.Contains(t, sh.ok("optout", "check", waiting.To), "is not opted out")
	added := sh.ok("optout", "add", "(202) 555-0142", "--country", "us", "--brand", "default")
	require.Contains(t, added, "Added 1 opt-out for the brand default, and closed 1 pending notice.")
	require.Contains(t, added, "Nothing changed for acme")
	require.Equal(t, notice.OptedOut, shop.Get(waiting.ID).Reason)
	require.False(t, decoded[optouts.Standing](t, sh.ok("optout", "check", waiting.To, "--brand", "Acme", "--json")).OptedOut)
	require.Contains(t, sh.ok("optout", "add", waiting.To), "Added 1 opt-out for every brand.")
	require.Len(t, decoded[optouts.Standing](t, sh.ok("optout", "check", waiting.To, "--json")).OptOuts, 2)
	require.Contains(t, sh.ok("optout", "check", waiting.To), "is opted out of every brand since")
	sh.ok("forget", waiting.To)
	require.Contains(t, sh.ok("optout", "lift", waiting.To), "Lifted 2 opt-outs, of the brands acme, default.")
	sh.ok("optout", "add", waiting.To, "--brand", "acme")
	require.Contains(t, sh.ok("optout", "lift", waiting.To), "opted out of the brand acme", "it names what remains")
	require.Contains(t, sh.ok("optout", "lift", waiting.To, "--all-brands"), "is not opted out of any brand")

	sh.fails("no brand \"acne\"", "optout", "add", waiting.To, "--brand", "acne")
	sh.fails("area code", "optout", "add", "+10491570156")
	sh.fails("--country", "optout", "add", "555-0142")
	sh.fails("optout add, lift, check or import", "optout", waiting.To)
}

func TestOptOutImportsWhatOtherSystemsExport(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.Offer(servicetest.Notice(1))

	bare := decoded[optouts.Imported](t, sh.typing("+1 202 555 0101\r\n\r\n202-555-0102\n+12025550101").ok("optout", "import", "-", "--country", "US", "--json"))
	require.Equal(t, customer.OptOutsAdded{Added: 2, Already: 1, Stopped: 1}, bare.OptOutsAdded)

	const sheet = "\ufeffUnsubscribed customers\r\n\r\nName;Phone Number;Country;Date;Brand\r\n" +
		"A;07400 123456;GB;2024-03-01 14:30:00;\r\nB;1.20256E+10;US;;\r\nC;+12025550103;United States;1/3/24;default\r\nD;+12025550104;;;acne\r\nE;;;;\r\n"
	done := decoded[optouts.Imported](t, sh.typing(sheet).fails("3 rows could not be read", "optout", "import", "-", "--json").stdout)
	require.Equal(t, []int{2, 1, 5, 7, 8}, []int{done.Added, done.Undated, done.Refusals[0].Line, done.Refusals[1].Line, done.Refusals[2].Line})
	require.Contains(t, done.Refusals[0].Problem, "spreadsheet")
	require.Equal(t, []string{"name"}, done.Unread)
	require.Contains(t, sh.ok("optout", "check", "+447400123456"), "since 2024-03-01T00:00:00Z: it was imported by")
}

func TestOptOutImportClosesATextUnderAnotherSpelling(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	shop.Offer(notice.Notice{ID: "a", To: "+5491123456789", Text: "Shipped"})
	shop.Offer(notice.Notice{ID: "b", To: "+12025556789", Text: "Shipped"})
	done := databaseShell(t, shop.DatabaseURL).typing("+12025550142\n+541123456789\n").ok("optout", "import", "-")
	require.Contains(t, done, "Closed 1 pending notice")
	require.Equal(t, notice.OptedOut, shop.Get("a").Reason)
}

func TestOptOutImportGuessesNothing(t *testing.T) {
	t.Parallel()
	shop := servicetest.New(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	shop.PublishBrands(map[string][]string{"default": {"default"}, "acme": {"default"}})

	sh.typing("From,To,Body\n+12025550101,+12025550100,STOP\n").fails("columns to and from", "optout", "import", "-")
	sh.typing("\n").fails("the file is empty", "optout", "import", "-")
	require.Contains(t, sh.typing("Phone\n").ok("optout", "import", "-"), "Added 0")
	sh.typing("Kunde,Handy\nA,+12025550101\n").fails("name the column of numbers phone", "optout", "import", "-")
	mixed := sh.typing("+12025550101, +12025550102\n+12025550103,2024-03-01\n").fails("1 row could not be read", "optout", "import", "-").stdout
	require.Contains(t, mixed, "line 1: has a phone number after its first cell")
	require.Contains(t, mixed, "Added 1 opt-out;")
	require.Contains(t, mixed, "holds for every brand")

	// With the default country, this Mexican number would opt out a stranger in New Jersey.
	sh.typing("Phone,Country Code\n55 1234 5678,MX\n").ok("optout", "import", "-", "--country", "US")
	require.Contains(t, sh.ok("optout", "check", "+525512345678"), "is opted out")

	// The file does not say whether its opt-out came before or after the lift of the same day.
	sh.ok("optout", "lift", "+12025550103")
	today := "phone,date\n+12025550103," + time.Now().UTC().Format(time.DateOnly)
	require.Contains(t, sh.typing("phone,date\n+12025550103,2024-03-01").ok("optout", "import", "-"), "Left out 1 opt-out")
	require.Contains(t, sh.typing(today).ok("optout", "import", "-"), "Added 1 opt-out;")
}

func TestDoctorSaysWhetherRepliesReachUs(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{ExpectErrors: true})
	expect := func(name string, verdict doctor.Verdict, detail string, settings ...string) {
		t.Helper()
		for _, check := range doctor.Run(t.Context(), append(shop.Environ(), settings...)) {
			if check.Name == name {
				require.Equal(t, verdict, check.Verdict, check.Detail)
				require.Contains(t, check.Detail, detail)
				return
			}
		}
		require.Fail(t, "no check is named "+name)
	}
	expect("replies", doctor.OK, "no reply in the last day")
	expect("replies", doctor.OK, "log alone", "SENDONCE_PUBLIC_URL=")
	expect("replies", doctor.Warn, "nobody can answer", "TWILIO_FROM=Acme")
	shop.Reply(servicetest.Phone(1), "STOP")
	expect("opt-outs", doctor.OK, "there are 1")
	_, err := shop.Sim.Reply(simulator.Inbound{From: servicetest.Phone(2), Body: "Hello", Lost: true})
	require.NoError(t, err)
	expect("replies", doctor.Warn, "did not come that way")
	shop.Exec(`SET LOCAL session_replication_role = replica; DELETE FROM sendonce.opt_out_key`)
	expect("schema", doctor.Fail, "is not the one that made the stored opt-outs")
}
