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
	var callback *string
	if public := os.Getenv("SENDONCE_PUBLIC_URL"); public != "" {
		callback = new(public + "/status")
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[bareArgs]) error {
		_, err := api.CreateMessage(&openapi.CreateMessageParams{To: &job.Args.To, From: new(simulator.From), Body: &job.Args.Text, StatusCallback: callback})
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

	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("POST /v1/notices", func(w http.ResponseWriter, r *http.Request) {
		var args bareArgs
		must(json.NewDecoder(r.Body).Decode(&args))
		get(jobs.Insert(r.Context(), args, nil))
		w.WriteHeader(http.StatusCreated)
	})
	if callback != nil {
		routes.Handle("POST /status", storeStatus(pool, *callback))
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: routes}
	listener := get(new(net.ListenConfig).Listen(ctx, "tcp", os.Getenv("SENDONCE_ADDR")))
	go func() { _ = server.Serve(listener) }()
	<-jobs.Stopped()
}

const bareStatusTable = `CREATE TABLE status (sid text PRIMARY KEY, status text NOT NULL, at timestamptz NOT NULL DEFAULT now())`

// storeStatus is the callback handler that a team would write: a check of the signature, and one statement.
func storeStatus(pool *pgxpool.Pool, signedURL string) http.HandlerFunc {
	validator := client.NewRequestValidator(simulator.AuthToken)
	return func(w http.ResponseWriter, r *http.Request) {
		must(r.ParseForm())
		form := make(map[string]string, len(r.PostForm))
		for name := range r.PostForm {
			form[name] = r.PostForm.Get(name)
		}
		if !validator.Validate(signedURL, form, r.Header.Get("X-Twilio-Signature")) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		get(pool.Exec(r.Context(), `INSERT INTO status (sid, status) VALUES ($1, $2)
			ON CONFLICT (sid) DO UPDATE SET status = excluded.status, at = now()`, form["MessageSid"], form["MessageStatus"]))
		w.WriteHeader(http.StatusNoContent)
	}
}
