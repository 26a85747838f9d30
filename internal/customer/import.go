package customer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

const (
	// endDigits is how many of its last digits every spelling of a phone shares.
	endDigits = 4
	// fewOpen bounds the read, which past that many would rule out too few numbers to pay.
	fewOpen = 5000
)

// mayHaveOpenText leaves out numbers that no open text can be for. Working out a number's spellings is the slowest
// part of an import, and every STOP waits meanwhile.
func (c *change) mayHaveOpenText(ctx context.Context, numbers []string) ([]string, error) {
	rows, _ := c.Query(ctx, `SELECT right(coalesce(recipient, ''), $1) FROM sendonce.notice
		WHERE seq = ANY(ARRAY(SELECT seq FROM sendonce.open LIMIT $2))`, endDigits, fewOpen)
	ends, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(ends) == fewOpen {
		return numbers, err
	}
	slices.Sort(ends)
	return slices.DeleteFunc(numbers, func(number string) bool {
		_, found := slices.BinarySearch(ends, number[max(len(number)-endDigits, 0):])
		return !found
	}), nil
}
