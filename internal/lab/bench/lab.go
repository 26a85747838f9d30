package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/migrations"
	"github.com/sendonce/sendonce/notice"
)

const secret = "benchmark"

// lab is one Postgres, with fsync on, and the two programs to run against it.
type lab struct {
	ctx       context.Context
	postgres  *privatepg.Server
	admin     *pgxpool.Pool
	dir       string
	sendonce  []string
	baseline  []string
	databases int
	notices   int
	// programTime is the processor time of the contenders that have stopped.
	programTime time.Duration
	// past is the large ledger, once a benchmark has needed it.
	past   *database
	copied bool
}

func newLab(ctx context.Context) *lab {
	l := &lab{ctx: ctx, dir: get(os.MkdirTemp("", "sendonce-bench"))}
	l.sendonce = []string{filepath.Join(l.dir, "sendonce"), "serve"}
	l.baseline = []string{get(os.Executable()), "baseline"}
	build := exec.CommandContext(ctx, "go", "build", "-o", l.sendonce[0], "./cmd/sendonce")
	build.Stderr = os.Stderr
	must(build.Run())
	settings := map[string]string{"shared_buffers": "2GB", "max_wal_size": "8GB"}
	if *statements {
		settings["shared_preload_libraries"] = "pg_stat_statements"
	}
	l.postgres = get(privatepg.Start(ctx, privatepg.Options{Durable: true, Settings: settings}))
	l.admin = get(pgxpool.New(ctx, l.postgres.URL()))
	return l
}

func (l *lab) close() {
	if l.past != nil {
		l.past.drop()
	}
	l.admin.Close()
	must(l.postgres.Stop())
	must(os.RemoveAll(l.dir))
}

type database struct {
	*lab
	name string
	url  string
	pool *pgxpool.Pool
}

// newDatabase is migrated, and its tables have never held a row.
func (l *lab) newDatabase() *database {
	d := l.emptyDatabase()
	must(migrations.Up(l.ctx, d.url))
	return d
}

// riverDatabase has River's tables as River makes them, for the baseline.
func (l *lab) riverDatabase() *database {
	d := l.emptyDatabase()
	d.exec(`CREATE SCHEMA ` + postgres.Schema + `; ` + bareStatusTable)
	get(get(rivermigrate.New(riverpgxv5.New(d.pool), &rivermigrate.Config{Schema: postgres.Schema, Logger: slog.New(slog.DiscardHandler)})).Migrate(l.ctx, rivermigrate.DirectionUp, nil))
	return d
}

func (l *lab) emptyDatabase() *database {
	l.databases++
	d := &database{lab: l, name: fmt.Sprint("bench", l.databases)}
	get(l.admin.Exec(l.ctx, "CREATE DATABASE "+d.name))
	address := get(url.Parse(l.postgres.URL()))
	address.Path = d.name
	d.url = address.String()
	d.pool = get(pgxpool.New(l.ctx, d.url))
	return d
}

func (d *database) drop() {
	d.pool.Close()
	_, _ = d.admin.Exec(d.ctx, "DROP DATABASE "+d.name+" WITH (FORCE)") // The server goes at the end anyway.
}

func (d *database) exec(sql string) { get(d.pool.Exec(d.ctx, sql)) }

func (d *database) count(sql string) (count int) {
	must(d.pool.QueryRow(d.ctx, sql).Scan(&count))
	return count
}

// keptBytes adds up a measure of the tables in which a closed notice stays for good.
func (d *database) keptBytes(function string) int {
	return d.count(`SELECT sum(` + function + `('sendonce.' || name)) FROM unnest('{notice,outcome,event}'::text[]) AS name`)
}

// newNotices returns notices that no database has seen, to numbers that are spread over the index.
func (l *lab) newNotices(count int) []notice.Notice {
	notices := make([]notice.Notice, count)
	for i := range notices {
		l.notices++
		notices[i] = notice.Notice{
			ID:   fmt.Sprintf("shipped-%d-1", 10_000_000+l.notices),
			To:   fmt.Sprintf("+1202%07d", 2_000_000+l.notices*7919%8_000_000),
			Text: fmt.Sprintf("Your order %d has shipped, and should reach you within three days.", l.notices),
		}
	}
	return notices
}

func (d *database) offer(count int) {
	for ; count > 0; count -= 20_000 {
		get(enqueue.ManyTx(d.ctx, d.pool, d.newNotices(min(count, 20_000))))
	}
}

type process struct {
	*exec.Cmd
	lab *lab
	url string
}

// start runs a contender on default settings, but for those given. It returns once the contender answers.
func (d *database) start(program []string, gatewayURL string, settings ...string) process {
	free := get(new(net.ListenConfig).Listen(d.ctx, "tcp", "127.0.0.1:0"))
	must(free.Close())
	p := process{Cmd: exec.CommandContext(d.ctx, program[0], program[1:]...), lab: d.lab, url: "http://" + free.Addr().String()}
	p.Stderr, p.Env = os.Stderr, []string{
		"DATABASE_URL=" + d.url, "SENDONCE_ADDR=" + free.Addr().String(), "SENDONCE_LOG_LEVEL=error",
		"SENDONCE_API_TOKEN=" + secret, "SENDONCE_ADMIN_PASSWORD=" + secret + "-admin", "TWILIO_BASE_URL=" + gatewayURL,
		"TWILIO_ACCOUNT_SID=" + simulator.AccountSID, "TWILIO_AUTH_TOKEN=" + simulator.AuthToken, "TWILIO_FROM=" + simulator.From,
	}
	for _, setting := range settings {
		p.Env = append(p.Env, strings.ReplaceAll(setting, "$SELF", p.url))
	}
	must(p.Start())
	d.until(func() bool { return d.request(http.MethodGet, p.url+"/healthz", nil) == nil })
	return p
}

func (p process) stop() {
	_ = p.Process.Signal(os.Interrupt) // Wait reports how it ended.
	must(p.Wait())
	p.lab.programTime += p.ProcessState.UserTime() + p.ProcessState.SystemTime()
}

func (l *lab) request(method, address string, body []byte) error {
	request := get(http.NewRequestWithContext(l.ctx, method, address, bytes.NewReader(body)))
	if request.SetBasicAuth("admin", secret+"-admin"); strings.Contains(address, "/v1/") {
		request.Header.Set("Authorization", "Bearer "+secret)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode < 300 {
		return err
	}
	return fmt.Errorf("%s %s: %s", method, address, response.Status)
}

// until polls, because an event for each post would cost the machine more.
func (l *lab) until(done func() bool) {
	ctx, cancel := context.WithTimeout(l.ctx, 5*time.Minute)
	defer cancel()
	for !done() {
		must(ctx.Err())
		time.Sleep(50 * time.Millisecond)
	}
}
