package command

import (
	"cmp"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

type noticeList struct {
	Notices []readback.Record `json:"notices"`
	// More is set when the limit cut the list short.
	More bool `json:"more"`
}

func listCommand(env environment) *cobra.Command {
	cmd := addJSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List notices",
		Long:  "List the notices that meet every filter: newest first, or in order of id with --prefix.",
		Example: `  sendonce list --state unconfirmed
  sendonce list --to "(202) 555-0142" --country US
  sendonce list --email customer@example.com
  sendonce list --order 1042
  sendonce list --reason absent --since 3d --limit 1000 --json
  sendonce list --since 30d --csv > notices.csv`,
		Args: cobra.NoArgs,
	})
	filter, limit := addFilterFlags(cmd), positive(50)
	cmd.Flags().Var(&limit, "limit", "list at most this many; without it, --csv lists all")
	asCSV := cmd.Flags().Bool("csv", false, "print CSV, for a spreadsheet")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *asCSV && wantsJSON(cmd) {
			return errors.New("give either --csv or --json")
		}
		if *asCSV && !cmd.Flags().Changed("limit") {
			limit = math.MaxInt
		}
		return nil
	}
	cmd.RunE = env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
		list := noticeList{Notices: []readback.Record{}, More: true}
		for cursor, listed := "", 0; list.More && listed < int(limit); {
			next, err := readback.Of(on.ledger).List(cmd.Context(), *filter, int(limit)-listed, cursor)
			if err != nil {
				return err
			}
			if !*asCSV {
				list.Notices = append(list.Notices, next.Notices...)
			} else if err := writeNoticesCSV(cmd.OutOrStdout(), next.Notices, cursor == ""); err != nil {
				return err
			}
			listed, list.More, cursor = listed+len(next.Notices), next.NextCursor != "", next.NextCursor
		}
		if !*asCSV {
			if err := answer(cmd, list, list.print); err != nil {
				return err
			}
		}
		if list.More && !wantsJSON(cmd) {
			cmd.PrintErrln("More notices match; raise --limit.")
		}
		return nil
	})
	return cmd
}

func (l noticeList) print(p *page) {
	if len(l.Notices) == 0 {
		p.row("No notice matches.")
		return
	}
	p.row("ID", "STATE", "REASON", "ARRIVED", "TO", "TEXT")
	for _, n := range l.Notices {
		to, words := n.To, n.Text
		if n.Channel == notice.Email {
			to = n.Email
		}
		if n.Entry.Silent() {
			to = "-"
		}
		if words == "" && n.Template != "" {
			words = "(template " + n.Template + ")"
		}
		p.row(n.ID, string(n.State), cmp.Or(string(n.Reason), "-"), stamp(&n.CreatedAt), cmp.Or(to, erased), cmp.Or(shorten(words, 40), "-"))
	}
}
