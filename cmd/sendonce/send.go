package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/edge/jsonl"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

// busyPatience is how long send waits for a transaction that has offered the same id.
const busyPatience = 5 * time.Second

func sendCommand(env environment) *cobra.Command {
	var one notice.Notice
	cmd := addJSONFlag(&cobra.Command{
		Use:   "send [FILE | - | --id ID --to PHONE --text TEXT]",
		Short: "Offer one notice, or a file of them",
		Long: `Store notices for "sendonce serve" to send: one from flags, or JSON Lines of any
length from a file or standard input.

Bad lines are named on standard error, the rest are taken, and the exit code is
then non-zero. It is safe to run again: an id is never sent twice.`,
		Example: `  sendonce send --id shipped-1042-1 --to +12025550142 --text "Your order 1042 has shipped."
  sendonce send notices.jsonl
  jq -c '.[]' notices.json | sendonce send`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch byFlags := hasNoticeFlags(cmd); {
			case len(args) > 0 && byFlags:
				return errors.New("give a file or a notice's flags, not both: no flag applies to a file's lines, and a --text with spaces needs quotes")
			case len(args) > 1:
				return errors.New("send takes one file")
			case len(args) == 0 && !byFlags && isTerminal(cmd.InOrStdin()):
				return errors.New("give --id, --to and --text, or a file of JSON Lines; see `sendonce send --help`")
			}
			return nil
		},
		RunE: env.withLedger(func(cmd *cobra.Command, args []string, on installation) error {
			if hasNoticeFlags(cmd) {
				return sendOne(cmd, on, one)
			}
			if len(args) == 0 || args[0] == "-" {
				return sendLines(cmd, on, cmd.InOrStdin())
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return sendLines(cmd, on, file)
		}),
	})
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&one.ID, "id", "", "the `id` that names this one message for good")
	flags.StringVar(&one.To, "to", "", "the customer's `phone`")
	flags.StringVar(&one.Text, "text", "", "the `text`, of up to 1,600 characters")
	flags.StringVar(&one.Country, "country", "", "the ISO 3166 `code` with which a national --to is read")
	flags.StringVar(&one.Brand, "brand", "", "the `brand` whose senders may send it, if not the default")
	flags.StringVar(&one.Order, "order", "", "the order's `number` as the customer knows it, for search")
	flags.StringVar((*string)(&one.OccurredAt), "occurred-at", "", "when the order shipped, as an RFC 3339 `time`")
	flags.StringVar(&one.TimeZone, "time-zone", "", "the customer's IANA `zone`, for quiet hours")
	flags.StringVar((*string)(&one.SendAfter), "send-after", "", "not before this RFC 3339 `time`")
	flags.StringVar((*string)(&one.ExpiresAt), "expires-at", "", "not after this RFC 3339 `time`")
	return cmd
}

// hasNoticeFlags counts an empty flag too. It is most likely an unset shell variable, and must not go unnoticed.
func hasNoticeFlags(cmd *cobra.Command) (given bool) {
	cmd.Flags().Visit(func(flag *pflag.Flag) { given = given || flag.Name != "json" })
	return given
}

// isTerminal also holds for /dev/null, which has nothing to read either.
func isTerminal(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func sendOne(cmd *cobra.Command, on installation, one notice.Notice) error {
	results, err := on.ledger.Offer(cmd.Context(), []intake.Offer{intake.Check(one)}, busyPatience)
	if err != nil {
		return err
	}
	result := results[0]
	if result.Problem != "" {
		return errors.New(result.Problem)
	}
	record, err := on.explained(cmd.Context(), result.ID)
	if err != nil {
		return fmt.Errorf("the notice is stored, but could not be read back: %w", err)
	}
	record.Status = enqueue.Status(result.Status)
	return report(cmd, record, func(p *page) {
		p.row(fmt.Sprintf("%s: %s; it is %s.", record.ID, result.Status, standing(record.State, record.Reason)))
	})
}

// keptProblems bounds the memory that a file of bad lines can take.
const keptProblems = 1000

type sendReport struct {
	Created  int           `json:"created"`
	Repeated int           `json:"repeated"`
	Refused  int           `json:"refused"`
	Problems []lineProblem `json:"problems"`
}

type lineProblem struct {
	Line    int    `json:"line"`
	ID      string `json:"id,omitempty"`
	Problem string `json:"problem"`
}

func (r *sendReport) String() string {
	return fmt.Sprintf("%d created, %d repeated, %d refused", r.Created, r.Repeated, r.Refused)
}

func sendLines(cmd *cobra.Command, on installation, input io.Reader) error {
	sent, show, lastLine := &sendReport{Problems: []lineProblem{}}, progress(cmd), 0
	err := jsonl.Batches(cmd.Context(), input, func(lines []jsonl.Line) error {
		offers := make([]intake.Offer, len(lines))
		for i, line := range lines {
			offers[i] = line.Offer
		}
		results, err := on.ledger.Offer(cmd.Context(), offers, busyPatience)
		if err != nil {
			return err
		}
		for i, line := range lines {
			sent.add(cmd, line.Number, results[i])
			lastLine = line.Number
		}
		show(fmt.Sprintf("up to line %d: %s", lastLine, sent))
		return nil
	})
	if err != nil && lastLine == 0 {
		return err
	}
	printErr := report(cmd, sent, func(p *page) { p.row(sent.String() + ".") })
	switch {
	case err != nil:
		return fmt.Errorf("stopped after line %d, and it is safe to run again: %w", lastLine, err)
	case sent.Refused > 0:
		return errors.New(counted(sent.Refused, "line") + " refused; mend and run again, which sends nothing twice")
	}
	return printErr
}

func (r *sendReport) add(cmd *cobra.Command, line int, result intake.Result) {
	switch result.Status {
	case intake.Created:
		r.Created++
	case intake.Repeated:
		r.Repeated++
	default:
		cmd.PrintErrf("line %d: %s\n", line, plain(result.Problem))
		if r.Refused++; r.Refused <= keptProblems {
			r.Problems = append(r.Problems, lineProblem{line, shorten(result.ID, 128), result.Problem})
		}
	}
}
