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
	later := fstest.MapFS{"sql/999_later.sql": {Data: []byte(script)}}
	for _, name := range fileNames(files) {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		later[name] = &fstest.MapFile{Data: data}
	}
	pool, err := postgres.Open(ctx, url, postgres.Options{Migrating: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrator{pool: pool, files: later, patience: patience}.up(ctx)
}
