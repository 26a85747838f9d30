package command

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/ledger"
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
	require.JSONEq(t, `{"notices": [], "mails": [], "replies": [], "opt_outs": [], "opt_out_history": []}`, sh.ok("export", n.To))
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
	shop.Offer(servicetest.Notices(1, ledger.MaxPage)...)
	shop.Offer(notice.Notice{ID: "007", To: "+12025550099", Text: "=SUM(1,2) \"now\"\nBye"})

	rows := read()
	require.Len(t, rows, 1+ledger.MaxPage+1)
	for name, cell := range map[string]string{"id": "'007", "to": "'+12025550099", "text": "'=SUM(1,2) \"now\"\nBye", "state": "pending", "attempts": "0"} {
		require.Equal(t, cell, rows[1][slices.Index(rows[0], name)])
	}
	require.Len(t, read("--limit", "2"), 3)
	sh.fails("either --csv or --json", "list", "--csv", "--json")
}
