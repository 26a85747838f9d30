package customer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

const (
	// All spellings of a phone end in the same endDigits digits, unless the number is shorter than shortestEnded.
	endDigits     = 6
	shortestEnded = len("+123") + endDigits
	// fewOpen is the most open notices that mayHaveOpenText reads. With more, the read costs more than it saves.
	fewOpen = 30_000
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
		if len(number) < shortestEnded {
			return false
		}
		_, found := slices.BinarySearch(ends, number[len(number)-endDigits:])
		return !found
	}), nil
}
