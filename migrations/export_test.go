package migrations

import (
	"context"
	"io/fs"
	"testing/fstest"
	"time"

	"github.com/sendonce/sendonce/internal/postgres"
)

// UpWith is Up for a build that has one more migration.
func UpWith(ctx context.Context, url, script string, patience time.Duration) error {
	return upBefore(ctx, url, "sql/999", fstest.MapFS{"sql/999_later.sql": {Data: []byte(script)}}, patience)
}

// UpBefore is Up for a build that lacks the migration with that number, such as "028", and all later ones.
func UpBefore(ctx context.Context, url, number string) error {
	return upBefore(ctx, url, "sql/"+number, fstest.MapFS{}, time.Minute)
}

func upBefore(ctx context.Context, url, end string, chosen fstest.MapFS, patience time.Duration) error {
	for _, name := range fileNames(files) {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if name < end {
			chosen[name] = &fstest.MapFile{Data: data}
		}
	}
	pool, err := postgres.Open(ctx, url, postgres.Options{Migrating: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrator{pool: pool, files: chosen, patience: patience, progress: func(_, _ int64) {}}.up(ctx)
}

// MoveBatch is how many notices one commit moves.
const MoveBatch = moveBatch
