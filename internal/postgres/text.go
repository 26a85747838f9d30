package postgres

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// Storable reports whether Postgres can hold s. What it cannot hold matches nothing,
// and would fail the statement that it shares with others.
func Storable(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// Clean makes text from outside storable, so that it cannot cost a receipt or a STOP.
func Clean(s string) string { return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "?") }

// Text scans NULL as the empty string.
func Text(s *string) *zeronull.Text { return (*zeronull.Text)(s) }

// Instant scans NULL as the zero time.
func Instant(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }

// Conjunction is the conditions of a WHERE clause.
type Conjunction []string

// Add adds the condition if it is used.
func (c *Conjunction) Add(used bool, condition string) {
	if used {
		*c = append(*c, condition)
	}
}

func (c *Conjunction) String() string { return strings.Join(*c, " AND ") }
