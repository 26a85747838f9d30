package migrations_test

import (
	"context"
	"fmt"

	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/migrations"
)

// An order service's own tests can make the schema without the sendonce command.
func ExampleUp() {
	ctx := context.Background()
	server, err := privatepg.Start(ctx, privatepg.Options{}) // Any Postgres will do.
	if err != nil {
		panic(err)
	}
	defer func() { _ = server.Stop() }()

	fmt.Println(migrations.Up(ctx, server.URL()))
	// Output: <nil>
}
