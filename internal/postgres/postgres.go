// Package postgres opens connection pools the way every part of sendonce needs them, and checks
// that a database can hold the ledger. The database is the shop's, so its defaults are not ours to change.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Schema holds every table, River's too.
const Schema = "sendonce"

// Durable makes the present transaction's commit synchronous, whatever the server's
// default. It keeps a stronger setting, and works behind a transaction pooler.
const Durable = `SELECT ` + DurableSetting

// DurableSetting is Durable as an expression.
const DurableSetting = `CASE WHEN current_setting('synchronous_commit') IN ('off', 'local') THEN set_config('synchronous_commit', 'on', true) END`

// Durably starts a batch that runs as one transaction in one round trip, with a synchronous commit.
func Durably() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(Durable)
	return batch
}

// Writes are batched, so sends in flight need no connection each.
// The URL's pool_max_conns overrides this.
const defaultMaxConns = 12

// Options says how the database is reached, and what for.
type Options struct {
	// Pooled is set when a transaction pooler is known to stand between, so that nothing may be
	// kept in a session. A connection that finds a pooler keeps nothing either way.
	Pooled bool
	// Migrating is for a caller that states each transaction's isolation itself, and that
	// runs long statements outside any transaction.
	Migrating bool
}

// ParseURL reads a database URL, and fills in our defaults.
func ParseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is malformed; write it like postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultMaxConns
	}
	return config, nil
}

// Open returns a pool that connects on first use, and again after any outage or failover.
// Its transactions are read committed unless they say otherwise, whatever the database's default.
func Open(ctx context.Context, url string, options Options) (*pgxpool.Pool, error) {
	config, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	return open(ctx, config, options)
}

// OpenBeside is Open for the database of another program's pool. It connects as that pool does, and shares
// no connection with it, so our session settings never reach it and our load never drains it.
func OpenBeside(ctx context.Context, theirs *pgxpool.Pool, options Options) (*pgxpool.Pool, error) {
	config := theirs.Config()
	// These serve the other program's own statements. Its tracer would also see numbers and texts.
	config.AfterRelease, config.ConnConfig.Tracer, config.ConnConfig.OnNotification = nil, nil, nil
	return open(ctx, config, options)
}

func open(ctx context.Context, config *pgxpool.Config, options Options) (*pgxpool.Pool, error) {
	// A migration's lock holds one connection while another works.
	config.MaxConns = max(config.MaxConns, 2)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		// sendonce.enqueue refuses the bare name, which older builds go by.
		config.ConnConfig.RuntimeParams["application_name"] = "sendonce service"
	}
	hooks := &sessions{
		migrating: options.Migrating, beforeConnect: config.BeforeConnect, afterConnect: config.AfterConnect,
	}
	hooks.pooled.Store(options.Pooled)
	config.BeforeConnect, config.AfterConnect, config.PrepareConn = hooks.configure, hooks.setUp, hooks.admit
	// Whoever chose another mode wants no named statements. Ours need their parameters described.
	if config.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	var err error
	if hooks.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return hooks.pool, nil
}
