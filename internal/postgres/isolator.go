package postgres

import (
	"io"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// isolator makes each transaction of one connection read committed, where the default is stricter and a
// pooler rules out changing it for the session.
//
// River sends lone statements, which are written for read committed, straight to the pool, so there is no BEGIN to add
// a level to. Its driver takes no pool but pgx's own, so a wrapper cannot add one. But Postgres keeps
// all that it is sent before a Sync message in one transaction, and a pooler keeps it on one server. So the
// isolator puts a statement that sets the level before each request that would begin a transaction.
// The request then commits, or fails, as it would have alone.
type isolator struct {
	from io.Reader
	to   io.Writer
	// conn is nil until start, and until then the isolator only passes writes on.
	conn *pgconn.PgConn
}

// newIsolator places an isolator between pgx and the connection that config will make.
func newIsolator(config *pgconn.Config) *isolator {
	i := &isolator{}
	build := config.BuildFrontend
	config.BuildFrontend = func(from io.Reader, to io.Writer) *pgproto3.Frontend {
		i.from, i.to = from, to
		return build(from, i)
	}
	return i
}

func (i *isolator) start(conn *pgconn.PgConn) { i.conn = conn }

// setLevel lasts for one transaction. SET TRANSACTION would do the same, and log a warning each time.
const setLevel = `SET transaction_isolation = 'read committed';`

// Write takes one whole request, whose first byte is the type of its first message.
func (i *isolator) Write(request []byte) (int, error) {
	const idle, parse, query = 'I', 'P', 'Q'
	if i.conn == nil || i.conn.TxStatus() != idle || len(request) == 0 {
		return i.to.Write(request)
	}
	switch request[0] {
	case query:
		return len(request), i.writeSimple(request)
	case parse:
		if err := i.begin(); err != nil {
			return 0, err
		}
	}
	return i.to.Write(request)
}

// writeSimple puts the level inside the query, whose statements share a transaction. It must not follow
// begin: a simple query sends no Sync, and Postgres 18 would then leave the transaction uncommitted.
func (i *isolator) writeSimple(request []byte) error {
	const header = 5 // The message's type and its length.
	var query pgproto3.Query
	if err := query.Decode(request[header:]); err != nil {
		return err
	}
	server := pgproto3.NewFrontend(i.from, i.to)
	server.Send(&pgproto3.Query{String: setLevel + query.String})
	return server.Flush()
}

// begin sets the level and withholds the Sync, so the request that follows joins the transaction and ends it.
func (i *isolator) begin() error {
	server := pgproto3.NewFrontend(i.from, i.to)
	server.Send(&pgproto3.Parse{Query: setLevel})
	server.Send(&pgproto3.Bind{})
	server.Send(&pgproto3.Execute{})
	server.Send(&pgproto3.Flush{})
	if err := server.Flush(); err != nil {
		return err
	}
	for {
		message, err := server.Receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.CommandComplete:
			return nil
		case *pgproto3.ErrorResponse:
			return pgconn.ErrorResponseToPgError(message)
		}
	}
}
