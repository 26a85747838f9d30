package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// grants is who may reach the enqueue function. The migrations let anyone name the schema and nobody run the
// function. A restore with --no-acl turns both round.
type grants struct {
	// schemaBare means that nothing was ever granted or revoked on the schema.
	schemaBare bool
	// schemaShared means that a role other than its owner has been granted the schema.
	schemaShared bool
	anyoneMayRun bool
}

func readGrants(ctx context.Context, db Querier) (g grants, err error) {
	err = db.QueryRow(ctx, `
		SELECT n.nspacl IS NULL, EXISTS (SELECT FROM aclexplode(n.nspacl) WHERE grantee <> n.nspowner),
			EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proname = 'enqueue' AND has_function_privilege('public', oid, 'EXECUTE'))
		FROM pg_namespace n WHERE nspname = 'sendonce'`).Scan(&g.schemaBare, &g.schemaShared, &g.anyoneMayRun)
	return g, err
}

// CheckGrants returns an *UnsupportedError if any role may enqueue, or if the one documented GRANT would not suffice.
func CheckGrants(ctx context.Context, db Querier) error {
	g, err := readGrants(ctx, db)
	switch {
	case err != nil:
		return err
	case g.anyoneMayRun && g.schemaShared:
		return &UnsupportedError{
			"any role that can see the schema sendonce may enqueue texts, as after a restore with --no-acl",
			"GRANT EXECUTE ON FUNCTION sendonce.enqueue to the order service's role, then REVOKE it FROM PUBLIC",
		}
	case g.anyoneMayRun || g.schemaBare:
		return &UnsupportedError{
			"the schema sendonce has lost its privileges, as after a restore with --no-acl",
			"run `sendonce migrate` as the schema's owner, then GRANT EXECUTE ON FUNCTION sendonce.enqueue to the order service's role",
		}
	}
	return nil
}

// RepairGrants puts the migrations' privileges back. Once the schema is shared it does nothing,
// because shipments may then depend on the right that it would revoke.
func RepairGrants(ctx context.Context, tx pgx.Tx) error {
	g, err := readGrants(ctx, tx)
	if err != nil || g.schemaShared || !g.anyoneMayRun && !g.schemaBare {
		return err
	}
	_, err = tx.Exec(ctx, `
		DO $$ DECLARE door regprocedure; BEGIN
			FOR door IN SELECT oid FROM pg_proc WHERE pronamespace = 'sendonce'::regnamespace AND prosecdef LOOP
				EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', door);
			END LOOP;
		END $$;
		GRANT USAGE ON SCHEMA sendonce TO PUBLIC`)
	return err
}
