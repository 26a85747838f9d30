package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sendonce/sendonce/internal/edge/dryrun"
	"github.com/sendonce/sendonce/internal/edge/noticefile"
	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/internal/table"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

// sendFlags holds the flags of send. They give one notice or, with a file, the defaults for its rows.
type sendFlags struct {
	notice   notice.Notice
	headings map[string]string
	file     table.Options
	dryRun   bool
}

func sendCommand(env environment) *cobra.Command {
	given := sendFlags{headings: map[string]string{}}
	cmd := addJSONFlag(&cobra.Command{
		Use:   "send [FILE | - | --id ID --to PHONE --text TEXT]",
		Short: "Send one notice, or a file of them",
		Long: `Store notices for "sendonce serve" to send: one from flags, or any number from a
file or standard input. A file is CSV or an Excel workbook with a header, a JSON
array, or JSON Lines.

In a table the columns are a notice's fields, such as id, to and text. With a template,
the other columns are its data. Flags such as --template and --country fill in
what the rows leave out. docs/start/files.md has the rest.

Bad lines are named on standard error, the rest are taken, and the exit code is
then non-zero. It is safe to run again: an id is never sent twice.`,
		Example: `  sendonce send --id shipped-1042-1 --to +12025550142 --text "Your order 1042 has shipped."
  sendonce send --id shipped-1043-1 --to +12025550143 --template shipped --data '{"order": "1043"}'
  sendonce send shipments.csv --template shipped --country US --dry-run
  sendonce send notices.jsonl
  sendonce send told.csv --already-told`,
		Args: given.check,
		RunE: func(cmd *cobra.Command, args []string) error {
			if given.dryRun {
				return env.with(0, given.send)(cmd, args)
			}
			return env.withLedger(given.send)(cmd, args)
		},
	})
	flags, one := cmd.Flags(), &given.notice
	flags.SortFlags = false
	flags.BoolVar(&given.dryRun, "dry-run", false, "store nothing: check each notice, with its template if SENDONCE_TEMPLATES is set")
	flags.StringVar(&one.ID, "id", "", "the `id` of this one text, such as shipped-1042-1; an id is never sent twice")
	flags.StringVar(&one.To, "to", "", "the customer's `phone`")
	flags.StringVar(&one.Email, "email", "", "the customer's `address`, which is mailed if no text can arrive")
	flags.StringVar(&one.Text, "text", "", "the `text`, of up to 1,600 characters")
	flags.StringVar(&one.Template, "template", "", "the `name` of the template that makes the text, in place of --text")
	flags.StringVar((*string)(&one.Data), "data", "", "the template's data, as a JSON `object`")
	flags.StringVar(&one.Locale, "locale", "", "the template's language, as a `tag` such as fr-CA")
	addCountryFlag(cmd, &one.Country)
	flags.StringVar(&one.Brand, "brand", "", "the `brand` that sends it, if not the default")
	flags.StringVar(&one.Order, "order", "", "the order's `number` as the customer knows it, for search")
	flags.StringVar((*string)(&one.OccurredAt), "occurred-at", "", "when the order shipped, as an RFC 3339 `time` such as 2026-03-01T14:30:00Z")
	flags.StringVar(&one.TimeZone, "time-zone", "", "the customer's time `zone` for quiet hours and for a file's dates, such as America/Chicago")
	flags.StringVar((*string)(&one.SendAfter), "send-after", "", "do not send before this RFC 3339 `time`")
	flags.StringVar((*string)(&one.ExpiresAt), "expires-at", "", "do not send after this RFC 3339 `time`")
	flags.StringVar(&one.Parcel, "parcel", "", "the `parcel` that it is about, spelt like an id")
	flags.BoolVar(&one.Withdraw, "withdraw", false, "send nothing, and cancel the notices of --parcel")
	flags.StringVar((*string)(&one.Priority), "priority", "", "the `priority`: normal, or high to pass the backlog")
	flags.StringVar((*string)(&one.Metadata), "metadata", "", "a JSON `object` of strings, which reads back and is in webhooks")
	flags.StringVar(&one.TraceParent, "traceparent", "", "the W3C trace `context` that it belongs to")
	flags.BoolVar(&one.AlreadyTold, "already-told", false, "send nothing, now or later, for these ids: an earlier system has told the customers")
	flags.Func("column", "read a field or a name of the data from another column, as `name=heading`, or from none, as name=-; repeat it for several", given.addHeading)
	addFileFlags(&given.file, cmd)
	takeOnce(cmd, "id", "to", "email", "text", "template", "data", "order", "brand", "parcel", "priority", "metadata")
	return cmd
}

func (f *sendFlags) addHeading(typed string) error {
	name, heading, _ := strings.Cut(typed, "=")
	if name = table.Name(name); name == "" || table.Name(heading) == "" && heading != noticefile.NoColumn {
		return errors.New(`must be like to="Mobile Phone"`)
	}
	if f.headings[name] != "" {
		return errors.New("names " + name + " twice")
	}
	f.headings[name] = heading
	return nil
}

// noticeFlags returns the given flags that set a notice's field.
// It includes empty ones, which most likely come from an unset shell variable and must not go unnoticed.
func noticeFlags(cmd *cobra.Command) (given []*pflag.Flag) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"json", "dry-run", "column", "sheet", "encoding", "date-order"}, flag.Name) {
			given = append(given, flag)
		}
	})
	return given
}

func (f *sendFlags) check(cmd *cobra.Command, args []string) error {
	flags := noticeFlags(cmd)
	if len(args) == 0 {
		switch {
		case len(flags) > 0 && (len(f.headings) > 0 || f.file != table.Options{}):
			return errors.New("--column, --sheet, --encoding and --date-order need a file, or - for standard input")
		case len(flags) > 0 && !cmd.Flags().Changed("id"):
			return errors.New("give --id for one notice, or else a file, or - for standard input")
		case len(flags) == 0 && isTerminal(cmd.InOrStdin()):
			return errors.New("give --id, --to and --text, or a file; see `sendonce send --help`")
		}
		return nil
	}
	for _, flag := range flags {
		switch {
		case slices.Contains([]string{"id", "to", "email", "text", "order", "parcel", "withdraw"}, flag.Name):
			return errors.New("give a file or a notice's flags, not both: --" + flag.Name + " is for one notice, and a --text with spaces needs quotes")
		case strings.TrimSpace(flag.Value.String()) == "":
			return errors.New("--" + flag.Name + " must not be empty")
		}
	}
	if len(args) > 1 {
		return errors.New("send takes one file")
	}
	return f.checkDefaults()
}

// checkDefaults names a mistake in a flag once, and not on every row.
func (f *sendFlags) checkDefaults() error {
	sample := f.notice
	if sample.ID, sample.To = "sample", "+12025550142"; sample.Template == "" {
		sample.Template = "sample"
	}
	if refusal := intake.Check(sample).Refusal; refusal != nil {
		return errors.New("--" + strings.ReplaceAll(refusal.Field, "_", "-") + " " + refusal.Problem)
	}
	return nil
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

func (f *sendFlags) send(cmd *cobra.Command, args []string, on site) error {
	offer, err := f.offerer(cmd, on)
	switch {
	case err != nil:
		return err
	case len(args) == 0 && len(noticeFlags(cmd)) > 0:
		return f.sendOne(cmd, offer, on)
	}
	return withInput(cmd, append(args, "-")[0], func(input io.Reader) error { return f.sendFile(cmd, offer, input) })
}

func (f *sendFlags) offerer(cmd *cobra.Command, on site) (noticefile.Offerer, error) {
	if !f.dryRun {
		return func(ctx context.Context, offers []intake.Offer) ([]intake.Result, error) {
			return on.ledger.Offer(ctx, offers, noticefile.BusyPatience)
		}, nil
	}
	// Most of the heap is the digests that a dry run keeps, and by default the collector would double it.
	debug.SetGCPercent(50)
	if on.ledger == nil {
		cmd.PrintErrln("note: DATABASE_URL is not set, so an id that is already stored counts as new")
	}
	dry, err := dryrun.New(cmd.Context(), on.ledger, templates.Open(on.settings.Templates), func() {
		cmd.PrintErrln("note: SENDONCE_TEMPLATES is not set, so the templates are not tried")
	})
	return dry.Offer, err
}

func (f *sendFlags) sendOne(cmd *cobra.Command, offer noticefile.Offerer, on site) error {
	results, err := offer(cmd.Context(), []intake.Offer{intake.Check(f.notice)})
	if err != nil {
		return err
	}
	result := results[0]
	switch {
	case result.Problem != "":
		return errors.New(result.Problem)
	case f.dryRun:
		return answer(cmd, dryResult{true, result.ID, result.Status}, func(p *page) {
			p.row(fmt.Sprintf("Dry run, so nothing is stored. %s would be %s.", result.ID, result.Status))
		})
	}
	record, err := on.explained(cmd.Context(), result.ID)
	if err != nil {
		return fmt.Errorf("the notice is stored, but could not be read back: %w", err)
	}
	record.Status = result.Status
	return answer(cmd, record, func(p *page) {
		p.row(fmt.Sprintf("%s: %s; it is %s.", record.ID, result.Status, explain.Standing(record.State, record.Reason)))
	})
}

type dryResult struct {
	DryRun bool          `json:"dry_run"`
	ID     string        `json:"id"`
	Status intake.Status `json:"status"`
}
