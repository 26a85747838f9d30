package command

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

// asProgram makes the test binary run main, for tests that need a real process.
const asProgram = "RUN_AS_SENDONCE"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		Main(Root(os.Environ(), ""))
	}
	pgtest.Main(m)
}

// shell runs commands in this process.
type shell struct {
	t     *testing.T
	env   []string
	stdin io.Reader
}

type ran struct {
	code           int
	stdout, stderr string
}

// shellAt has all of the shop's settings, and databaseShell only the database's.
func shellAt(t *testing.T, shop *servicetest.Shop) shell { return shell{t: t, env: shop.Environ()} }
func databaseShell(t *testing.T, url string) shell {
	return shell{t: t, env: []string{"DATABASE_URL=" + url}}
}

func (s shell) typing(input string) shell {
	s.stdin = strings.NewReader(input)
	return s
}

func (s shell) setting(entries ...string) shell {
	s.env = append(append([]string{}, s.env...), entries...)
	return s
}

func (s shell) run(args ...string) ran {
	var stdout, stderr strings.Builder
	if s.stdin == nil {
		s = s.typing("")
	}
	root := Root(s.env, "")
	root.SetArgs(append([]string{}, args...))
	root.SetIn(s.stdin)
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	ctx, cancel := context.WithTimeout(s.t.Context(), servicetest.Patience)
	defer cancel()
	return ran{Execute(ctx, root), stdout.String(), stderr.String()}
}

func (s shell) ok(args ...string) string {
	s.t.Helper()
	r := s.run(args...)
	require.Zero(s.t, r.code, "%v\n%s%s", args, r.stdout, r.stderr)
	return r.stdout
}

func (s shell) fails(cause string, args ...string) ran {
	s.t.Helper()
	r := s.run(args...)
	require.Equal(s.t, 1, r.code, "%v\n%s%s", args, r.stdout, r.stderr)
	require.Contains(s.t, r.stderr, cause)
	require.NotContains(s.t, r.stdout+r.stderr, "Usage:")
	return r
}

func decoded[Value any](t *testing.T, text string) (value Value) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func asLines(t *testing.T, notices ...notice.Notice) string {
	var lines strings.Builder
	for _, n := range notices {
		require.NoError(t, json.NewEncoder(&lines).Encode(n))
	}
	return lines.String()
}

func onBothGateways(t *testing.T, test func(t *testing.T, env servicetest.Env)) {
	for _, name := range []string{"twilio", "bird"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, servicetest.Env{"SENDONCE_GATEWAY": name})
		})
	}
}

func TestCommandsAskOnlyForTheSettingsTheyNeed(t *testing.T) {
	t.Parallel()
	bare, sh := shell{t: t}, databaseShell(t, pgtest.Empty(t))
	require.Contains(t, bare.ok("outbox", "schema"), "sendonce_outbox")
	require.NotEmpty(t, decoded[build](t, bare.ok("version", "--json")).Version)
	require.NotContains(t, bare.fails("DATABASE_URL is required", "status").stderr, "TWILIO")
	bare.fails(`unknown command "stauts"`, "stauts")
	bare.fails("see `sendonce list --help`", "list", "--stat", "pending")

	sh.fails("run `sendonce migrate`", "status")
	for _, command := range []string{"migrate", "migrate", "status", "list", "pause", "resume"} {
		sh.ok(command)
	}
	for _, args := range [][]string{{"serve"}, {"resolve", "a", "--absent"}, {"audit", "--since", "1h"}} {
		sh.fails("TWILIO_ACCOUNT_SID is required", args...)
	}
	sh.fails("SENDONCE_OUTBOX_URL is required", "outbox")
}

func TestAFlagGivenTwiceDoesNotDropItsFirstValue(t *testing.T) {
	t.Parallel()
	bare := shell{t: t}
	for _, args := range [][]string{
		{"cancel", "--state", "pending", "--state", "sending"},
		{"resend", "--reason", "absent", "--reason", "expired"},
		{"cancel", "--prefix", "a", "--prefix", "b"},
		{"cancel", "--order", "1042", "--order", "1043"},
		{"list", "--to", "+12025550142", "--to", "+12025550143"},
		{"list", "--email", "a@example.com", "--email", "b@example.com"},
		{"pause", "--brand", "acme", "--brand", "zenith"},
		{"resume", "--route", "main", "--route", "spare"},
		{"send", "--email", "a@example.com", "--email", "b@example.com"},
		{"send", "--data", `{"a": 1}`, "--data", `{"b": 2}`},
		{"preview", "--data", `{"a": 1}`, "--data", `{"b": 2}`},
	} {
		bare.fails(`"`+args[1]+`" flag: takes one value, and was given two`, args...)
	}
	// Nothing is lost by the same value again, by a list, or by a bound that overrides a script's default.
	bare.fails("DATABASE_URL is required", "list", "--state", "pending", "--state", "pending", "--brand", "a", "--brand", "b", "--since", "1d", "--since", "2d")
}

func TestSendSaysThatFlagsAloneDoNotReadStandardInput(t *testing.T) {
	t.Parallel()
	const file = "id,to\na,202 555 0142\n"
	shell{t: t}.typing(file).fails("or - for standard input", "send", "--template", "shipped", "--country", "US", "--dry-run")
	require.Contains(t, shell{t: t}.typing(file).ok("send", "-", "--template", "shipped", "--country", "US", "--dry-run"), "1 created")
}
