//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/names"
)

const apiToken = "chaos-api-token"

// A request that is given up costs the replica its connection to Postgres. On a busy machine, a shorter timeout has
// the replicas do nothing but connect.
var client = &http.Client{Timeout: longestFreeze + time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: offerers}}

// replica is a `sendonce serve` that is started again whenever it ends.
type replica struct {
	url, logPath string
	// serving is nil until the present process answers.
	serving atomic.Pointer[process]
	frozen  atomic.Bool
}

// anyReplica seldom picks one that is frozen, as a load balancer soon notices. Otherwise every call would end up waiting for it.
func (r *run) anyReplica(random *rand.Rand) *replica {
	for {
		if p := r.replicas[random.IntN(len(r.replicas))]; !p.frozen.Load() || random.IntN(50) == 0 {
			return p
		}
	}
}

// process is one life of a replica.
type process struct {
	*os.Process
	settings *settings
	// retiring is set once it has been asked to stop.
	retiring atomic.Bool
}

func (r *run) startReplicas(binary string) {
	folder := r.t.TempDir()
	for name, text := range templates {
		require.NoError(r.t, os.WriteFile(filepath.Join(folder, name+".liquid"), []byte(text+"\n"), 0o600))
	}
	// Nothing is inherited, so no real gateway, database or pager can be reached.
	environ := []string{
		"DATABASE_URL=" + r.postgres.URL(), "SENDONCE_API_TOKEN=" + apiToken,
		"SENDONCE_ATTEMPT_TIMEOUT=" + attemptTimeout.String(), "SENDONCE_SETTLE=" + settle.String(), "SENDONCE_RECONCILE_EVERY=1s",
		fmt.Sprint("SENDONCE_AUTO_RESENDS=", r.autoResends), "SENDONCE_CANARY_TO=+18005550199",
		"SENDONCE_TEMPLATES=" + folder, "SENDONCE_SMTP_URL=" + r.mailbox.URL(), "SENDONCE_EMAIL_FROM=" + mailbox.From,
	}
	first := settings{names: []string{names.Default}}
	if r.spare {
		first.names = []string{"acme"}
	}
	r.adopt(r.publish(first))
	migrate := exec.Command(binary, "migrate")
	migrate.Env = environ
	output, err := migrate.CombinedOutput()
	require.NoError(r.t, err, "%s", output)

	logs := r.t.TempDir()
	var running sync.WaitGroup
	r.t.Cleanup(running.Wait)
	for i := range r.replicas {
		addr := freeAddr(r.t)
		p := &replica{url: "http://" + addr, logPath: filepath.Join(logs, fmt.Sprint(i))}
		r.replicas[i] = p
		own := slices.Concat(environ, []string{"SENDONCE_ADDR=" + addr, "SENDONCE_PUBLIC_URL=" + p.url})
		running.Go(func() {
			for r.t.Context().Err() == nil {
				if err := p.serve(r.t.Context(), binary, own, r.published.Load()); err != nil {
					r.t.Errorf("replica %d: %v\n%s", i, err, strings.Join(p.logLines(""), "\n"))
				}
				sleep(r.t.Context(), 300*time.Millisecond)
			}
		})
		for giveUp := time.Now().Add(patience); p.serving.Load() == nil; time.Sleep(50 * time.Millisecond) {
			require.True(r.t, time.Now().Before(giveUp), "replica %d does not start: %s", i, p.logLines(""))
		}
	}
}

// serve runs one process to its end. It may fail to start while Postgres is
// down, but once it serves, only our signals may end it.
func (p *replica) serve(ctx context.Context, binary string, environ []string, s *settings) error {
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, binary, "serve")
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(environ, s.environ), log, log
	if err := cmd.Start(); err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The run is over.
		}
		return err
	}
	alive, exited := context.WithCancel(context.Background())
	go func() {
		defer exited()
		_ = cmd.Wait() // ProcessState says how it ended.
	}()
	for sleep(alive, 50*time.Millisecond) {
		if response, err := client.Get(p.url + "/healthz"); err == nil {
			response.Body.Close()
			serving := &process{Process: cmd.Process, settings: s}
			p.serving.Store(serving)
			<-alive.Done()
			p.serving.Store(nil)
			if !serving.retiring.Load() && cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
				return fmt.Errorf("it ended by itself: %s", cmd.ProcessState)
			}
		}
	}
	return nil
}

// logLines returns the last lines of the replica's log that hold the text.
func (p *replica) logLines(text string) []string {
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		return []string{err.Error()}
	}
	lines := slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool { return !strings.Contains(line, text) })
	return lines[max(0, len(lines)-60):]
}

// freeAddr picks below the ports that the kernel and privatepg hand out,
// so that nobody takes it while its replica is dead.
func freeAddr(t *testing.T) (addr string) {
	for range 100 {
		addr = fmt.Sprintf("127.0.0.1:%d", 12000+rand.IntN(8000))
		if listener, err := net.Listen("tcp", addr); err == nil {
			require.NoError(t, listener.Close())
			return addr
		}
	}
	require.FailNow(t, "no free port")
	return ""
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
