package command

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestSendOneByFlags(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	send := []string{"send", "--id", "a", "--to", "(202) 555-0142", "--text", "Hello", "--occurred-at", "2126-03-01T14:30:00+05:30"}
	sh.fails("national number", send...)
	send = append(send, "--country", "us")
	require.Contains(t, sh.ok(send...), "a: created")
	require.Equal(t, "2126-03-01T14:30:00+05:30", shop.AwaitSent("a").OccurredAt)
	require.EqualValues(t, "repeated", decoded[explainedNotice](t, sh.ok(append(send, "--json")...)).Status)
	sh.fails("another number or text", "send", "--id", "a", "--to", "+12025550142", "--text", "Goodbye")
	sh.fails("takes one value", append(send, "--to", "+12025550143")...)
	sh.fails("needs quotes", append(send, "world")...)
	require.Len(t, shop.Sim.Texts("+12025550142"), 1)
}

func TestSendNamesBadLinesTakesTheRestAndIsSafeToRunAgain(t *testing.T) {
	t.Parallel()
	sh := databaseShell(t, pgtest.Migrated(t))
	conflict := servicetest.Notice(0)
	conflict.Text = "Another text"
	lines := asLines(t, servicetest.Notices(0, 2)...) + "\n{oops\n" + asLines(t, conflict) + asLines(t, servicetest.Notices(2, 2500)...)
	file := filepath.Join(t.TempDir(), "notices.jsonl")
	require.NoError(t, os.WriteFile(file, []byte(lines), 0o600))

	first := sh.fails("2 lines refused", "send", file)
	require.Equal(t, "2502 created, 0 repeated, 2 refused.\n", first.stdout)
	require.Contains(t, first.stderr, "line 4: a notice must be valid JSON")
	require.Contains(t, first.stderr, "line 5: id: already names")

	dry := decoded[sendReport](t, sh.fails("2 lines would not be sent", "send", file, "--dry-run", "--json").stdout)
	require.Equal(t, []int{0, 2502, 2}, []int{dry.Created, dry.Repeated, dry.Refused})

	again := decoded[sendReport](t, sh.typing(lines).fails("2 lines refused", "send", "-", "--json").stdout)
	require.Equal(t, "0 created, 2502 repeated, 2 refused", again.String())
	require.Equal(t, "shipped-0", again.Problems[1].ID)
	require.Len(t, decoded[noticeList](t, sh.ok("list", "--limit", "5000", "--json")).Notices, 2502)
	sh.fails("no such file", "send", file+".missing")
	sh.fails("JSON names its own fields", "send", file, "--brand", "acme")
}

func TestALineFromASlowPipeIsSentAtOnce(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh, finished := shellAt(t, shop), make(chan ran)
	var pipe *io.PipeWriter
	sh.stdin, pipe = io.Pipe()
	go func() { finished <- sh.run("send") }()
	for _, n := range servicetest.Notices(0, 2) {
		_, err := io.WriteString(pipe, asLines(t, n))
		require.NoError(t, err)
		shop.Await(n.ID, notice.Delivered)
	}
	require.NoError(t, pipe.Close())
	require.Equal(t, "2 created, 0 repeated, 0 refused.\n", (<-finished).stdout)
}

func TestSendTakesAWarehousesFileAfterADryRun(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	const shipped = "{{ first_name }}, order {{ order }} has shipped.{% if tracking_number %} Track {{ tracking_number }}.{% endif %}"
	require.NoError(t, os.WriteFile(filepath.Join(folder, "shipped.liquid"), []byte(shipped), 0o600))
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_TEMPLATES": folder}})
	sh := shellAt(t, shop)
	const sound = "\ufeffShipments of the day\r\n\r\nID;Mobile;Order;First Name;Tracking Number\r\n" +
		"a;(202) 555-0142;1042;Zoë;9400111899223197428490\r\n;;;;\r\nb;12025550143;0043;Ann;\r\n"
	const flawed = sound + "c;1,20256E+10;1044;Bo;\r\nd;2025550145;1045;;\r\na;2025550146;1046;Cy;\r\n"
	send := strings.Fields("send - --template shipped --country US --column to=mobile")

	dry := sh.typing(flawed).fails("3 lines would not be sent", append(send, "--dry-run")...)
	require.Contains(t, dry.stdout, "3 created, 0 repeated, 2 refused; 1 of the new would wait")
	require.Regexp(t, `line 7: to: .*spreadsheet rounded.*\nline 8: would wait .*first_name.*\nline 9: id: already names`, dry.stderr)
	require.Contains(t, sh.typing(sound).fails("no brand acme", append(send, "--dry-run", "--brand", "acme")...).stdout, "2 of the new")
	require.Zero(t, shop.Count("SELECT count(*) FROM sendonce.notice"))
	require.Contains(t, shell{t: t}.typing(sound).ok(append(send, "--dry-run")...), "2 created", "a dry run needs no setting")

	require.Equal(t, "2 created, 0 repeated, 0 refused.\n", sh.typing(sound).ok(send...))
	require.Equal(t, "1042", shop.AwaitSent("a").Order)
	shop.AwaitSent("b")
	require.Equal(t, []string{"Zoë, order 1042 has shipped. Track 9400111899223197428490."}, shop.SentTo("+12025550142"))
	require.Equal(t, []string{"Ann, order 0043 has shipped."}, shop.SentTo("+12025550143"))
	for _, args := range [][]string{send, append(send, "--dry-run")} {
		require.Contains(t, sh.typing(strings.ReplaceAll(sound, ";", "\t")).ok(args...), "0 created, 2 repeated")
	}

	one := []string{"send", "--id", "e", "--to", "+12025550147", "--email", "e@example.com", "--template", "shipped", "--locale", "fr_ca"}
	sh.fails("first_name", append(one, "--dry-run")...)
	one = append(one, "--data", `{"first_name": "Di", "order": 7, "tracking_number": null}`)
	require.Contains(t, sh.ok(append(one, "--dry-run")...), "e would be created")
	require.Contains(t, sh.ok(one...), "e: created")
	sent := shop.AwaitSent("e")
	require.Equal(t, []string{"fr-CA", "e@example.com"}, []string{sent.Locale, sent.Email})
	require.Equal(t, []string{"Di, order 7 has shipped."}, shop.SentTo("+12025550147"))

	sh.fails("--to is for one notice", "send", "-", "--to", "+12025550142")
	sh.fails("--brand must not be empty", "send", "-", "--brand", "")
	sh.fails("--send-after must be an RFC 3339 time", "send", "-", "--send-after", "soon")
	require.Contains(t, sh.typing(`[{"id": "f"}]`).fails("1 line refused", "send").stderr, "line 1, item 1: to: is required")
}

func TestAWorkbookReachesThePhoneAsItWasMeant(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_TEMPLATES": "../../examples/templates"}})
	sh, book, path := shellAt(t, shop), excelize.NewFile(), filepath.Join(t.TempDir(), "shipments.xlsx")
	now := time.Now().UTC()
	for sheet, rows := range map[string][][]any{
		"Shipments": {
			{"ID", "To", "Country", "Order", "Carrier", "Tracking Number", "Ship Date", "SKU"},
			{"a", 2025550142, "United States", 1042.0, "FedEx", 123456789012345, now, "socks"},
			{"a", 2025550142, "United States", 1042.0, "FedEx", 123456789012345, now, "hat"},
			{"b", 2025550143, "USA", "1043.0", "NULL", "n/a", now, "belt"},
			{"old", 2025550144, "US", 1044, "UPS", "1Z1", now.AddDate(0, -3, 0), "belt"},
			{"stopped", 2025550145, "US", 1045, "UPS", "1Z2", now, "belt"},
		},
		"Unsubscribed": {{"Phone", "Mobile"}, {"+12025550199", 12025550145}},
	} {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		for i, row := range rows {
			require.NoError(t, book.SetSheetRow(sheet, "A"+strconv.Itoa(i+1), &row))
		}
	}
	require.NoError(t, book.SaveAs(path))

	require.Contains(t, sh.ok("optout", "import", path, "--sheet", "unsubscribed", "--country", "US"), "Added 2 opt-outs")
	send := []string{"send", path, "--template", "shipped", "--time-zone", "UTC"}
	sh.fails("--sheet", send...)
	send = append(send, "--sheet", "Shipments")
	require.Equal(t, "4 created, 0 repeated, 0 refused; passed over 1 further item.\n", sh.ok(send...))
	shop.AwaitSent("a")
	shop.AwaitSent("b")
	require.Equal(t, []string{"Your order 1042 has shipped with FedEx. Tracking number: 123456789012345"}, shop.SentTo("+12025550142"))
	require.Equal(t, []string{"Your order 1043 has shipped."}, shop.SentTo("+12025550143"))
	require.Equal(t, notice.Expired, shop.Await("old", notice.NotSent).Reason)
	require.Equal(t, notice.OptedOut, shop.Await("stopped", notice.NotSent).Reason)
	require.Contains(t, sh.ok(append(send, "--dry-run")...), "0 created, 4 repeated")
}

func TestADryRunNamesOnlyWhatTheNoticeWouldWaitFor(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, source := range map[string]string{"shipped.liquid": "It has shipped.", "shipped.email.liquid": "Subject: Shipped\n\nDear {{ first_name }}, it has shipped."} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(source), 0o600))
	}
	shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{"SENDONCE_TEMPLATES": folder}})
	sh := shellAt(t, shop)
	dry := func(flags string) []string { return strings.Fields("send --dry-run --id a " + flags) }
	sh.ok(dry("--to +12025550142 --text Shipped. --brand acme")...) // No service has said which brands there are.

	shop.Start()
	sh.fails("no brand acme", dry("--to +12025550142 --text Shipped. --brand acme")...)
	sh.fails("only go by email", dry("--email ann@home.example --text Shipped.")...)
	sh.ok(dry("--to +12025550142 --email ann@home.example --template shipped")...)
}

func TestADryRunFindsAFilesOwnRepeatsAsTheLedgerDoes(t *testing.T) {
	t.Parallel()
	sh := databaseShell(t, pgtest.Migrated(t))
	const file = `{"id": "a", "to": "+12025550142", "template": "t", "data": {"n": 1.50, "m": [1]}}
		{"id": "a", "to": "202 555 0142", "country": "US", "email": "a@example.com", "brand": "default", "template": "t", "data": {"m": [1.0], "n": 1.5}}
		{"id": "a", "to": "+12025550142", "template": "t", "data": {"n": "1.5", "m": [1]}}
		{"id": "a", "to": "+12025550142", "brand": "acme", "template": "t", "data": {"n": 1.5, "m": [1]}}
		{"id": "b", "email": "B@example.com", "text": "t"}
		{"id": "b", "email": "b@example.com", "text": "t"}
		{"id": "b", "email": "b@example.com", "template": "t"}
		{"id": "b", "already_told": true}
		{"id": "c", "already_told": true}
		{"id": "c", "to": "+12025550142", "text": "t"}
		{"id": "d", "parcel": "p", "withdraw": true}
		{"id": "d", "parcel": "p", "withdraw": true}
		{"id": "d", "parcel": "q", "withdraw": true}`
	outcome := func(args ...string) (counts []int) {
		sent := decoded[sendReport](t, sh.typing(file).fails("4 lines", append(args, "--json")...).stdout)
		for _, problem := range sent.Problems {
			counts = append(counts, problem.Line)
		}
		return append(counts, sent.Created, sent.Repeated)
	}
	require.Equal(t, []int{3, 4, 7, 13, 4, 5}, outcome("send", "--dry-run"))
	require.Equal(t, []int{3, 4, 7, 13, 4, 5}, outcome("send"))
	require.Equal(t, []int{3, 4, 7, 13, 0, 9}, outcome("send", "--dry-run"))
}
