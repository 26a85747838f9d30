// Package postgres opens connection pools the way every part of sendonce needs them.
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
const Durable = `SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') IN ('off', 'local')`

// Writes are gathered, so sends in flight need no connection each.
// The URL's pool_max_conns overrides this.
const defaultMaxConns = 12

// Options says how the database is reached.
type Options struct {
	// Pooled is set when a transaction pooler may stand between, so that nothing
	// may be kept in a session.
	Pooled bool
}

// Open returns a pool that connects on first use, and again after any outage.
func Open(ctx context.Context, url string, options Options) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is malformed; write it like postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultMaxConns
	}
	// A migration's lock, or River's listener, holds one connection while others work.
	config.MaxConns = max(config.MaxConns, 2)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "sendonce"
	}
	if options.Pooled {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	} else {
		config.AfterConnect = planAfresh
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return pool, nil
}

// planAfresh stops Postgres from keeping a plan that it made while a table was empty,
// which would go on scanning that table as it fills. It also keeps River's statements on their
// indexes: with a backlog of thousands, the planner would read all jobs to complete a few.
func planAfresh(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET plan_cache_mode = force_custom_plan; SET jit = off; SET enable_seqscan = off; SET random_page_cost = 1.1`)
	return err
}
