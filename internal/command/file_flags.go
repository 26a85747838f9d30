package command

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/table"
)

// addFileFlags adds the flags of the commands that read a table.
func addFileFlags(into *table.Options, cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.Func("sheet", "the `name` of the workbook's sheet, if several hold rows", filled(&into.Sheet))
	flags.Func("encoding", "the `name` of the file's encoding, such as windows-1252, if it is not UTF-8", func(typed string) (err error) {
		into.Encoding, err = table.Encoding(typed)
		return err
	})
	flags.Func("date-order", "the `order` in a date such as 01/03/2026: dmy or mdy", func(typed string) error {
		if into.DateOrder = table.DateOrder(strings.ToLower(typed)); into.DateOrder != table.DayFirst && into.DateOrder != table.MonthFirst {
			return errors.New("must be dmy, for the day first, or mdy, for the month")
		}
		return nil
	})
	takeOnce(cmd, "sheet", "encoding", "date-order")
	return cmd
}
