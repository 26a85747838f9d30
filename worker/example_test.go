package worker_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/worker"
)

// Under a rate, the worker takes only the jobs that can start soon. The rest of a backlog stays
// in the queue, in order, where it can still be cancelled.
func ExampleRegister() {
	client, err := bird.New(bird.Config{APIKey: "bk_eu1_example", From: "Shop", BaseURL: "http://127.0.0.1:4010"})
	if err != nil {
		log.Fatal(err)
	}
	jobs := &river.Config{ID: "replica-1", Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{}}
	worker.Register(context.Background(), jobs, worker.Config{
		Ledger:  ledger.New(nil, lifecycle.Timing{Attempts: 3, AttemptTimeout: 2 * time.Second}),
		Gateway: client, Concurrency: 100, Rate: 10, Log: zap.NewNop(),
	})
	fmt.Println("first attempts:", jobs.Queues["send"].MaxWorkers)
	fmt.Println("attempts in doubt:", jobs.Queues["retry"].MaxWorkers)
	// Output:
	// first attempts: 30
	// attempts in doubt: 100
}
