package command

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/edge/outbox"
)

func outboxWords(box outbox.Summary) string {
	return counted(box.Waiting, "row") + " waiting, " + number(box.Stuck) + " stuck"
}

func (env environment) withOutbox(act func(*cobra.Command, *outbox.Outbox) error) func(*cobra.Command, []string) error {
	return env.withLedger(func(cmd *cobra.Command, _ []string, on site) error {
		if on.settings.OutboxURL == "" {
			return errors.New("SENDONCE_OUTBOX_URL is required: the database that holds the outbox table")
		}
		box, err := outbox.Open(cmd.Context(), on.settings.OutboxURL, on.ledger, on.settings.PollOnly)
		if err != nil {
			return err
		}
		defer box.Close()
		return act(cmd, box)
	})
}

func outboxCommand(env environment) *cobra.Command {
	limit := positive(50)
	cmd := addJSONFlag(&cobra.Command{
		Use:   "outbox",
		Short: "List the outbox rows that are stuck",
		Long: `The outbox is a table in SENDONCE_OUTBOX_URL, into which your order service inserts
notices. Count its rows, and list those that are stuck because sendonce refused them.
A stuck row stays as it is, and holds up no other. Mend its payload and run
"sendonce outbox retry", or delete it.`,
		Example: `  sendonce outbox
  sendonce outbox retry
  sendonce outbox schema | psql "$SENDONCE_OUTBOX_URL"`,
		Args: cobra.NoArgs,
		RunE: env.withOutbox(func(cmd *cobra.Command, box *outbox.Outbox) error { return listOutbox(cmd, box, int(limit)) }),
	})
	cmd.Flags().Var(&limit, "limit", "list at most this many rows")
	cmd.AddCommand(addJSONFlag(&cobra.Command{
		Use:     "retry",
		Short:   "Offer the stuck rows again",
		Example: `  sendonce outbox retry`,
		Args:    cobra.NoArgs,
		RunE:    env.withOutbox(retryOutbox),
	}), &cobra.Command{
		Use:     "schema",
		Short:   "Print the SQL that creates the outbox table",
		Example: `  sendonce outbox schema | psql "$SENDONCE_OUTBOX_URL"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), strings.TrimSpace(outbox.Schema)+"\n")
			return err
		},
	})
	return cmd
}

func listOutbox(cmd *cobra.Command, box *outbox.Outbox, limit int) error {
	summary, err := box.Summary(cmd.Context())
	if err != nil {
		return err
	}
	stuck, err := box.Stuck(cmd.Context(), limit)
	if err != nil {
		return err
	}
	listed := struct {
		outbox.Summary
		Rows []outbox.Row `json:"rows"`
	}{summary, append([]outbox.Row{}, stuck...)}
	return answer(cmd, listed, func(p *page) {
		p.row(outboxWords(summary) + ".")
		if len(listed.Rows) == 0 {
			return
		}
		p.row()
		p.row("ROW", "CREATED", "PROBLEM", "PAYLOAD")
		// Each of two tables has its own row ids, so the table is named.
		twoTables := listed.Rows[0].Table != listed.Rows[len(listed.Rows)-1].Table
		for _, row := range listed.Rows {
			name := number(row.ID)
			if twoTables {
				name += " in " + row.Table
			}
			p.row(name, stamp(&row.CreatedAt), row.Problem, shorten(row.Payload, 60))
		}
		p.row()
		p.row("Mend or delete each row, then run `sendonce outbox retry`.")
	})
}

func retryOutbox(cmd *cobra.Command, box *outbox.Outbox) error {
	retried, err := box.Retry(cmd.Context())
	if err != nil {
		return err
	}
	return answer(cmd, map[string]int64{"retried": retried}, func(p *page) {
		p.row("`sendonce serve` will read " + counted(retried, "row") + " again.")
	})
}
