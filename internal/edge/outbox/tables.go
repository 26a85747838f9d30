package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrUnfit marks a setting of the outbox's database under which notices would be lost or garbled.
var ErrUnfit = errors.New("the outbox cannot be used")

var errNoTable = errors.New("it has no table sendonce_outbox; `sendonce outbox schema` prints the table's SQL")

// findTimeout keeps a database that hangs from holding up a start or a sweep.
const findTimeout = 10 * time.Second

// table is an outbox table's name, with its schema, quoted for SQL.
type table string

// Check returns an ErrUnfit that names the cause, or any other error if the
// database cannot be read or has no outbox table. Set pooled as for Open.
func Check(ctx context.Context, url string, pooled bool) error {
	o, err := Open(ctx, url, nil, pooled)
	if err != nil {
		return err
	}
	defer o.Close()
	_, err = o.findTables(ctx)
	return err
}

// eachTable checks the tables afresh, because row-level security can be switched on at any time.
func (o *Outbox) eachTable(ctx context.Context, visit func(table) error) error {
	tables, err := o.findTables(ctx)
	if err != nil {
		return err
	}
	for _, one := range tables {
		err = errors.Join(err, visit(one))
	}
	return err
}

// A role named sendonce has the ledger's schema first on its search path, so the first release made
// the table there. An order service may write to that one, to the one that its own role finds, or to both.
const tablesQuery = `
	WITH found AS (
		SELECT c.oid, n.oid AS schema, n.nspname, format('%I.%I', n.nspname, c.relname) AS name,
			array_position(current_schemas(false) || 'public'::name, n.nspname) AS place
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relname = 'sendonce_outbox'
	)
	(SELECT name, row_security_active(oid) FROM found WHERE nspname <> 'sendonce' AND place IS NOT NULL ORDER BY place LIMIT 1)
	UNION ALL
	SELECT name, row_security_active(oid) FROM found WHERE nspname = 'sendonce' AND has_schema_privilege(schema, 'USAGE')`

// seesEveryRowQuery accepts only policies whose condition is the constant true, because any other might hide a row.
const seesEveryRowQuery = `
	WITH applied AS (
		SELECT polcmd::text, polpermissive,
			pg_get_expr(polqual, polrelid) = 'true' AND coalesce(pg_get_expr(polwithcheck, polrelid), 'true') = 'true' AS passes_all
		FROM pg_policy WHERE polrelid = $1::text::regclass
			AND EXISTS (SELECT FROM unnest(polroles) AS role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END)
	)
	SELECT bool_and(EXISTS (SELECT FROM applied WHERE polcmd IN (command, '*') AND polpermissive AND passes_all)
		AND NOT EXISTS (SELECT FROM applied WHERE polcmd IN (command, '*') AND NOT polpermissive AND passes_all IS NOT TRUE))
	FROM unnest('{r,w,d}'::text[]) AS command`

func (o *Outbox) findTables(ctx context.Context) ([]table, error) {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	conn, err := o.pool.Acquire(ctx)
	if err != nil {
		return nil, explain(err)
	}
	defer conn.Release()
	// SQL_ASCII keeps the bytes that it is given, so UTF-8 passes through it whole.
	if encoding := conn.Conn().PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII" {
		return nil, fmt.Errorf("%w: its database's encoding is %s, which garbles a text or fails the shipment that writes it; "+
			"keep the table in a UTF8 database, or offer over HTTP", ErrUnfit, encoding)
	}
	rows, _ := conn.Query(ctx, tablesQuery)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Name        table
		RowSecurity bool
	}])
	if err != nil {
		return nil, explain(err)
	}
	if len(found) == 0 {
		return nil, explain(errNoTable)
	}
	tables := make([]table, len(found))
	for i, one := range found {
		if tables[i] = one.Name; !one.RowSecurity {
			continue
		}
		var seesEveryRow bool
		if err := conn.QueryRow(ctx, seesEveryRowQuery, string(one.Name)).Scan(&seesEveryRow); err != nil {
			return nil, explain(err)
		}
		if !seesEveryRow {
			return nil, fmt.Errorf("%w: row-level security on %s may hide rows from sendonce; as the table's owner, run: "+
				"CREATE POLICY sendonce ON %[2]s TO %s USING (true), and exempt that role from restrictive policies",
				ErrUnfit, one.Name, pgx.Identifier{conn.Conn().Config().User}.Sanitize())
		}
	}
	return tables, nil
}
