package migrations

import (
	"context"
	"errors"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/sendonce/sendonce/internal/postgres"
)

func (m migrator) migrateRiver(ctx context.Context) error {
	river, err := riverMigrator(m.pool)
	if err != nil {
		return err
	}
	return m.retrying(ctx, func() error {
		_, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

func riverMigrator(pool *pgxpool.Pool) (*rivermigrate.Migrator[pgx.Tx], error) {
	return rivermigrate.New(stepDriver{riverpgxv5.New(pool)}, &rivermigrate.Config{Schema: postgres.Schema, Logger: slog.New(slog.DiscardHandler)})
}

// stepDriver gives the transactions of River's migrations the settings of ours. River has no option for that.
type stepDriver struct{ *riverpgxv5.Driver }

func (d stepDriver) GetExecutor() riverdriver.Executor { return stepExecutor{d.Driver.GetExecutor()} }

type stepExecutor struct{ riverdriver.Executor }

func (e stepExecutor) Begin(ctx context.Context) (riverdriver.ExecutorTx, error) {
	tx, err := e.Executor.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := tx.Exec(ctx, stepSettings); err != nil {
		return nil, errors.Join(err, tx.Rollback(ctx))
	}
	return tx, nil
}
