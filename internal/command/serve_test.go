package command

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// readUntil returns the lines up to and including the first that holds want.
func readUntil(t *testing.T, lines *bufio.Scanner, want string) (read string) {
	t.Helper()
	for !strings.Contains(read, want) {
		require.True(t, lines.Scan(), "no %q in:\n%s", want, read)
		read += lines.Text() + "\n"
	}
	return read
}

func TestSignalsWithAPostInFlight(t *testing.T) {
	t.Parallel()
	for name, twice := range map[string]bool{"one lets it finish": false, "a second exits at once": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{
				"SENDONCE_ADDR": "127.0.0.1:0", "SENDONCE_PUBLIC_URL": "", "SENDONCE_ATTEMPT_TIMEOUT": "1m", "SENDONCE_SETTLE": "30m", "SENDONCE_COLOUR": "red",
			}})
			n, reply := servicetest.Notice(0), make(chan struct{})
			shop.Sim.Script(n.To, simulator.Fault{ReplyGate: reply})
			shop.Offer(n)

			ctx, cancel := context.WithTimeout(t.Context(), servicetest.Patience)
			defer cancel()
			serve := exec.CommandContext(ctx, os.Args[0], "serve")
			serve.Env = append(shop.Environ(), asProgram+"=1")
			stderr, err := serve.StderrPipe()
			require.NoError(t, err)
			require.NoError(t, serve.Start())
			log := bufio.NewScanner(stderr)
			require.Regexp(t, "(?s)SENDONCE_COLOUR.*the outbox is off", readUntil(t, log, `"serving"`))
			require.NoError(t, shop.Sim.Wait(ctx, func() bool { return shop.Sim.MessageCount() == 1 }))

			require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
			readUntil(t, log, "stopping")
			if twice {
				require.NoError(t, serve.Process.Signal(os.Interrupt))
				require.EqualError(t, serve.Wait(), "exit status 1")
				require.Equal(t, notice.Sending, shop.Get(n.ID).State)
				return
			}
			close(reply)
			readUntil(t, log, `"stopped"`)
			require.NoError(t, serve.Wait())
			require.Equal(t, shop.Sim.Texts(n.To)[0].ID, shop.Get(n.ID).MessageID)
		})
	}
}
