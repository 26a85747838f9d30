package command

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

func TestExportPrintsWhatForgetErases(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh, n := databaseShell(t, shop.DatabaseURL), servicetest.Notice(1)
	shop.Offer(n, servicetest.Notice(2))
	shop.Await(n.ID, notice.Delivered)
	shop.Reply(n.To, "Leave it next door")

	export := decoded[customer.Export](t, sh.ok("export", "(202) 555-0101", "--country", "United States"))
	require.Len(t, export.Notices, 1)
	require.Equal(t, n.Text, export.Notices[0].Text)
	require.Len(t, export.Replies, 1)
	sh.fails("--country", "export", "(202) 555-0101")

	sh.ok("forget", n.To)
	require.JSONEq(t, `{"notices": [], "mails": [], "replies": [], "opt_outs": [], "opt_out_history": [], "outbox_rows": []}`, sh.ok("export", n.To))
}

func TestAnExportHasTheCustomersOutboxRowsAndNobodyElses(t *testing.T) {
	t.Parallel()
	orders := pgtest.Empty(t)
	sh := databaseShell(t, pgtest.Migrated(t)).setting("SENDONCE_OUTBOX_URL=" + orders)
	sh.fails("the outbox's database", "export", "+12025550142")
	pgtest.Exec(t, orders, outbox.Schema+`; INSERT INTO sendonce_outbox (payload, problem) VALUES
		('{"id": "a", "to": "(202) 555-0142", "country": "US", "text": "Hi"}', NULL),
		('{"id": "b", "txet": "Hi", "to": "+12025550142", "email": "Ann@example.com"}', 'txet is no field'),
		('{"id": "c", "to": "+12025550142", "text": "H', 'not JSON'),
		('{"id": "d", "to": "+12025550143", "email": "joann@example.com", "text": "Call +12025550142"}', NULL),
		('{"id": "e", "to": "+120255501429", "text": "H', 'not JSON'),
		('{"id": "f", "to": "+5491155550142", "text": "Hi"}', NULL)`)
	for contact, want := range map[string][]int64{"+12025550142": {1, 2, 3}, "ann@example.com": {2}, "+541155550142": {6}} {
		var rows []int64
		for _, row := range decoded[customer.Export](t, sh.ok("export", contact)).OutboxRows {
			rows = append(rows, row.ID)
		}
		require.Equal(t, want, rows, contact)
	}
}

func TestAListAsCSVIsWholeAndHoldsNoFormula(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{NoWork: true})
	sh := databaseShell(t, shop.DatabaseURL)
	read := func(args ...string) [][]string {
		rows, err := csv.NewReader(strings.NewReader(sh.ok(append([]string{"list", "--csv"}, args...)...))).ReadAll()
		require.NoError(t, err)
		return rows
	}
	require.Len(t, read(), 1)
	shop.Offer(servicetest.Notices(1, readback.MaxPage)...)
	shop.Offer(notice.Notice{ID: "007", To: "+12025550099", Text: "=SUM(1,2) \"now\"\nBye"})

	rows := read()
	require.Len(t, rows, 1+readback.MaxPage+1)
	for name, cell := range map[string]string{"id": "'007", "to": "'+12025550099", "text": "'=SUM(1,2) \"now\"\nBye", "state": "pending", "attempts": "0"} {
		require.Equal(t, cell, rows[1][slices.Index(rows[0], name)])
	}
	require.Len(t, read("--limit", "2"), 3)
	sh.fails("either --csv or --json", "list", "--csv", "--json")
}
