package enqueue_test

import (
	"context"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

func ExampleTx() {
	ctx := context.Background()
	db, done := exampleDatabase(ctx)
	defer done()

	err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		// Mark the order as shipped here. The notice commits or rolls back with it.
		result, err := enqueue.Tx(ctx, tx, notice.Notice{ID: "shipped-1042-1", To: "+12025550142", Text: "Your order 1042 has shipped."})
		fmt.Println(result.Status)
		return err
	})
	fmt.Println(err)
	// Output:
	// created
	// <nil>
}

func ExampleManyTx() {
	ctx := context.Background()
	db, done := exampleDatabase(ctx)
	defer done()

	results, err := enqueue.ManyTx(ctx, db, []notice.Notice{
		{ID: "shipped-1042-1", To: "(202) 555-0142", Country: "US", Text: "Your order 1042 has shipped."},
		{ID: "shipped-1042-1", To: "+12025550142", Text: "Your order 1042 has shipped."},
		{ID: "shipped-1042-1", To: "+12025550142", Text: "Your second parcel has shipped."},
		{ID: "shipped-1043-1", Text: "Your order 1043 has shipped."},
	})
	if err != nil {
		fmt.Println(err)
	}
	for _, result := range results {
		fmt.Printf("%s %s %q\n", result.ID, result.Status, result.Problem)
	}
	// Output:
	// shipped-1042-1 created ""
	// shipped-1042-1 repeated ""
	// shipped-1042-1 conflict "id: already names a notice with another number or text"
	// shipped-1043-1 invalid "to: is required"
}

// exampleDatabase stands in for the shop's own database, after `sendonce migrate`.
func exampleDatabase(ctx context.Context) (db *pgx.Conn, done func()) {
	server, err := privatepg.Start(ctx, privatepg.Options{})
	if err == nil {
		err = migrations.Up(ctx, server.URL())
	}
	if err == nil {
		db, err = pgx.Connect(ctx, server.URL())
	}
	if err != nil {
		log.Fatal(err)
	}
	return db, func() { _, _ = db.Close(ctx), server.Stop() }
}
