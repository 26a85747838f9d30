package reconcile_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/reconcile"
)

// The reconciler has a queue of its own, so it goes on while sending is paused.
func ExampleRegister() {
	client, err := bird.New(bird.Config{APIKey: "bk_eu1_example", From: "Shop", BaseURL: "http://127.0.0.1:4010"})
	if err != nil {
		log.Fatal(err)
	}
	jobs := &river.Config{Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{}}
	reconcile.Register(context.Background(), jobs, reconcile.Config{
		Ledger:  ledger.New(nil, lifecycle.Timing{ReconcileEvery: 15 * time.Second, Settle: 30 * time.Minute}),
		Gateway: client, Retain: 720 * time.Hour, Log: zap.NewNop(),
		Run: func(func(context.Context)) {}, // The service starts this work once River runs.
	})
	fmt.Println(len(jobs.PeriodicJobs), "periodic job on", slices.Collect(maps.Keys(jobs.Queues)))
	// Output: 1 periodic job on [reconcile]
}
