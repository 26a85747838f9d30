package postgres

import (
	"context"
	"fmt"
	"strings"
)

// oldestVersion is the oldest that pgx supports.
const oldestVersion = 15

// UnsupportedError says why a database cannot hold the ledger, and what to do about it.
type UnsupportedError struct{ Cause, Mend string }

func (e *UnsupportedError) Error() string { return e.Cause + ": " + e.Mend }

// CheckServer returns an *UnsupportedError for a server that is too old, or that would garble texts.
func CheckServer(ctx context.Context, db Querier) error {
	var s server
	if err := db.QueryRow(ctx, `SELECT current_setting('server_version_num')::integer / 10000,
		current_setting('server_encoding'), current_setting('client_encoding')`).Scan(&s.version, &s.encoding, &s.clientEncoding); err != nil {
		return err
	}
	return s.check()
}

type server struct {
	version                  int
	encoding, clientEncoding string
}

func (s server) check() error {
	switch {
	case s.version < oldestVersion:
		return &UnsupportedError{fmt.Sprintf("Postgres %d is too old", s.version), fmt.Sprintf("use Postgres %d or later", oldestVersion)}
	case s.encoding != "UTF8":
		return &UnsupportedError{
			"the database's encoding is " + s.encoding + ", not UTF-8, so texts would be garbled or refused",
			"give sendonce a database made with ENCODING 'UTF8', and feed it through the outbox or HTTP",
		}
	case !strings.EqualFold(s.clientEncoding, "UTF8") && !strings.EqualFold(s.clientEncoding, "UNICODE"):
		return &UnsupportedError{
			"client_encoding is " + s.clientEncoding + ", not UTF-8, so texts would be garbled",
			"add client_encoding=UTF8 to the database's URL",
		}
	}
	return nil
}
