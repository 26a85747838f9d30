package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/twilio/twilio-go/client"
	openapi "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/postgres"
)

type bareArgs struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

func (bareArgs) Kind() string { return "bare" }

// redirect points twilio-go, which has no base URL, at the stub.
type redirect struct {
	to   *url.URL
	next http.RoundTripper
}

func (r redirect) RoundTrip(request *http.Request) (*http.Response, error) {
	request.URL.Scheme, request.URL.Host = r.to.Scheme, r.to.Host
	return r.next.RoundTrip(request)
}

// runBaseline is what a team would write instead. With SENDONCE_CONCURRENCY set it is tuned
// for throughput; without, it has River's defaults.
func runBaseline(ctx context.Context) {
	twilio := &client.Client{
		Credentials: client.NewCredentials(simulator.AccountSID, simulator.AuthToken),
		HTTPClient: &http.Client{Timeout: 2 * time.Second, Transport: redirect{
			to: get(url.Parse(os.Getenv("TWILIO_BASE_URL"))), next: &http.Transport{MaxIdleConnsPerHost: 1000},
		}},
	}
	twilio.SetAccountSid(simulator.AccountSID)
	api := openapi.NewApiServiceWithClient(twilio)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[bareArgs]) error {
		_, err := api.CreateMessage(new(openapi.CreateMessageParams).SetTo(job.Args.To).SetFrom(simulator.From).SetBody(job.Args.Text))
		return err
	}))

	config := &river.Config{
		Schema: postgres.Schema, Workers: workers, Logger: slog.New(slog.DiscardHandler),
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 100}},
	}
	if concurrency, err := strconv.Atoi(os.Getenv("SENDONCE_CONCURRENCY")); err == nil {
		config.FetchCooldown = 5 * time.Millisecond
		config.Queues[river.QueueDefault] = river.QueueConfig{MaxWorkers: concurrency}
	}
	pool := get(pgxpool.New(ctx, os.Getenv("DATABASE_URL")+"&pool_max_conns=12"))
	jobs := get(river.NewClient(riverpgxv5.New(pool), config))
	must(jobs.Start(ctx))

	server := &http.Server{ReadHeaderTimeout: time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var args bareArgs
		if json.NewDecoder(r.Body).Decode(&args) == nil {
			get(jobs.Insert(r.Context(), args, nil))
			w.WriteHeader(http.StatusCreated)
		}
	})}
	listener := get(new(net.ListenConfig).Listen(ctx, "tcp", os.Getenv("SENDONCE_ADDR")))
	go func() { _ = server.Serve(listener) }()
	<-jobs.Stopped()
}
