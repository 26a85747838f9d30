package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/command"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// run returns a command's exit code, and all that it printed.
func run(t *testing.T, env []string, args ...string) (int, string) {
	var printed strings.Builder
	root := rootCommand(env)
	root.SetArgs(args)
	root.SetOut(&printed)
	root.SetErr(&printed)
	return command.Execute(t.Context(), root), printed.String()
}

func TestEveryCommandIsInTheReferenceAndHasHelp(t *testing.T) {
	t.Parallel()
	reference, err := os.ReadFile("../../docs/reference/commands.md")
	require.NoError(t, err)
	for _, one := range rootCommand(nil).Commands() {
		require.Regexp(t, `(?m)^\| \[?.`+one.Name()+`\b`, string(reference))
		code, help := run(t, nil, one.Name(), "--help")
		require.Zero(t, code)
		require.Contains(t, help, "sendonce "+one.Name())
	}
}

func TestTheSimulatorPrintsSettingsThatWork(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	root, code := rootCommand(nil), make(chan int, 1)
	root.SetArgs([]string{"simulator", "--addr", "127.0.0.1:0"})
	root.SetOut(stdout)
	go func() {
		code <- command.Execute(ctx, root)
		stdout.Close()
	}()
	var printed string
	for lines := bufio.NewScanner(output); !strings.Contains(printed, "/simulator/phones"); printed += lines.Text() + "\n" {
		require.True(t, lines.Scan(), printed)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	require.Contains(t, printed, simulator.PhoneVanishes)
	require.Contains(t, printed, "export TWILIO_BASE_URL=http://127.0.0.1:")
	require.Contains(t, printed, "export BIRD_BASE_URL=http://127.0.0.1:")
	env := []string{"DATABASE_URL=" + pgtest.Migrated(t)}
	for line := range strings.Lines(printed) {
		if entry, ok := strings.CutPrefix(line, "export "); ok {
			env = append(env, entry)
		}
	}
	for _, gateway := range []string{"twilio", "bird"} {
		code, audited := run(t, append(env, "SENDONCE_GATEWAY="+gateway), "audit", "--since", "1h")
		require.Zero(t, code, audited)
	}
	stop()
	require.Zero(t, <-code)
}
