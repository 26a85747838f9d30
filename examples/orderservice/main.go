// Command orderservice ships an order and enqueues its text in one transaction,
// so that neither can happen without the other. Run setup.sql first, then:
//
//	ORDERS_URL=postgres://order_service:...@localhost/shop go run ./examples/orderservice 1042
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/notice"
)

func main() {
	if len(os.Args) != 2 || os.Getenv("ORDERS_URL") == "" {
		log.Fatal("usage: ORDERS_URL=postgres://... orderservice ORDER")
	}
	result, err := ship(context.Background(), os.Getenv("ORDERS_URL"), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("shipped; the notice is", result.Status, result.Problem)
}

func ship(ctx context.Context, url, order string) (result enqueue.Result, err error) {
	db, err := pgx.Connect(ctx, url)
	if err != nil {
		return result, err
	}
	defer db.Close(ctx)

	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		var id int64
		var phone, country string
		var shippedAt time.Time
		err := tx.QueryRow(ctx, `UPDATE orders SET shipped_at = coalesce(shipped_at, now()) WHERE id = $1
			RETURNING id, phone, country, shipped_at`, order).Scan(&id, &phone, &country, &shippedAt)
		if errors.Is(err, pgx.ErrNoRows) {
			return fmt.Errorf("there is no order %s", order)
		} else if err != nil {
			return err
		}
		// A bad phone number is a result and not an error, so the order still ships.
		result, err = enqueue.Tx(ctx, tx, notice.Notice{
			// The id comes from the order and the parcel, so shipping twice texts once.
			ID: fmt.Sprintf("shipped-%d-1", id),
			To: phone, Country: country,
			Text:       fmt.Sprintf("Your order %d has shipped.", id),
			OccurredAt: notice.At(shippedAt),
		})
		return err
	})
	return result, err
}
