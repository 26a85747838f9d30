//go:build pace

package scenarios_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

const gapPages, gapPageSize = 1000, 1000

// madeUpLog answers for the whole of Twilio's log with pages that it makes as they are asked for. Every message is a stray to a phone of its own.
type madeUpLog struct {
	rest   http.Handler
	at     time.Time
	served atomic.Int64
}

func (l *madeUpLog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if r.Method != http.MethodGet || filepath.Base(r.URL.Path) != "Messages.json" || query.Has("To") || query.Has("From") {
		l.rest.ServeHTTP(w, r)
		return
	}
	l.served.Add(1)
	page, _ := strconv.Atoi(query.Get("PageToken")) // The first page has no token.
	w.Header().Set("Content-Type", "application/json")
	out, date, next := bufio.NewWriter(w), l.at.UTC().Format(time.RFC1123Z), "null"
	if page+1 < gapPages {
		next = fmt.Sprintf(`"%s?PageSize=%d&Page=%d&PageToken=%[3]d"`, r.URL.Path, gapPageSize, page+1)
	}
	fmt.Fprintf(out, `{"page": %d, "next_page_uri": %s, "messages": [`, page, next)
	for i, comma := 0, ""; i < gapPageSize; i, comma = i+1, "," {
		n := page*gapPageSize + i
		fmt.Fprintf(out, `%s{"sid": "SM%032x", "account_sid": %q, "body": "Your order %[2]d has shipped.", "date_created": %[4]q, "date_sent": %[4]q,
			"direction": "outbound-api", "from": %q, "to": "+1212%07d", "status": "delivered", "num_segments": "1"}`, comma, n, simulator.AccountSID, date, simulator.From, 2000000+n)
	}
	fmt.Fprint(out, "]}")
	_ = out.Flush() // The client may have been killed.
}

// It is apart from the other measures, as it keeps a processor busy:
//
//	go test -tags pace ./internal/lab/scenarios -v -run AGapOfAMillion -timeout 30m
func TestAGapOfAMillionMessages(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "sendonce")
	output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/sendonce").CombinedOutput()
	require.NoError(t, err, "%s", output)
	s := newForgetful(t, options{Env: noCallbacks, Unverified: true})
	log := &madeUpLog{rest: s.Sim, at: time.Now()}
	gateway := httptest.NewServer(log)
	t.Cleanup(gateway.Close)
	s.Stop() // This frees the service's port.
	s.Options.Env["TWILIO_BASE_URL"] = gateway.URL
	s.Offer(first)
	s.restart()

	command := func(name string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, name)
		cmd.Env = s.Environ()
		return cmd
	}
	// serveUntil kills the process at the end, and returns the most memory that it held, in MiB.
	serveUntil := func(what string, done func() bool) int64 {
		serve := command("serve")
		require.NoError(t, serve.Start())
		s.outwait(what, done)
		require.NoError(t, serve.Process.Kill())
		require.Error(t, serve.Wait())
		peak := serve.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		if runtime.GOOS == "darwin" {
			peak >>= 10
		}
		t.Logf("until %s: at most %d MiB, and %s of processor time", what, peak, (serve.ProcessState.UserTime() + serve.ProcessState.SystemTime()).Round(time.Second))
		return peak
	}
	began := time.Now()
	early := serveUntil("a tenth is read", func() bool { return s.progress().Messages >= gapPages*gapPageSize/10 })
	status, _ := command("status").CombinedOutput() // Its exit code tells of the alarms.
	shown := regexp.MustCompile(`Messages\s+read:\s+\d{6}\.`).Find(status)
	require.NotNil(t, shown, "%s", status)
	require.Zero(t, s.Sim.PostCount())

	late := serveUntil("the rest is read", func() bool { return s.Get(first.ID).State == notice.Accepted })
	t.Logf("it took %s and %d requests for %d pages; after the kill, status said %q", time.Since(began).Round(time.Second), log.served.Load(), gapPages, shown)
	require.GreaterOrEqual(t, log.served.Load(), int64(gapPages))
	require.Less(t, log.served.Load(), int64(gapPages+gapPages/20), "it went on from where it was killed")
	require.Less(t, late, 2*early)
}
