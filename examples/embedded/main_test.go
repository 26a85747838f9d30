package main

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/examples/embedded/acme"
	"github.com/sendonce/sendonce/examples/embedded/acme/acmetest"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/gatewaytest"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/notice"
	"github.com/sendonce/sendonce/service"
)

// asProgram makes the test binary run main.
const asProgram = "RUN_AS_EMBEDDED"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	pgtest.Main(m)
}

func TestTheProgramOffersTheCommandsThatNeedItsGateway(t *testing.T) {
	ctx := t.Context()
	url, fake := acmetest.Start(t)
	env := []string{"DATABASE_URL=" + pgtest.Migrated(t), "ACME_URL=" + url, "ACME_ACCOUNT=shop", "ACME_KEY=" + acmetest.Key}
	run := func(code int, args ...string) string {
		t.Helper()
		program := exec.CommandContext(ctx, os.Args[0], args...)
		program.Env = append([]string{asProgram + "=1"}, env...)
		printed, err := program.CombinedOutput()
		require.Equal(t, code, program.ProcessState.ExitCode(), "%v\n%s", err, printed)
		return string(printed)
	}
	settings, err := config.Load(env, config.NeedDatabase)
	require.NoError(t, err)
	provider, err := acme.New(url, "shop", acmetest.Key)
	require.NoError(t, err)
	book, err := setup.OpenLedger(ctx, settings)
	require.NoError(t, err)
	defer book.Pool().Close()

	// A request vanishes, which leaves its notice in doubt.
	texts, err := service.Start(ctx, book.Pool(), settings, service.Options{Gateway: provider})
	require.NoError(t, err)
	fake.FailNextPost(gatewaytest.Vanish)
	n := notice.Notice{ID: "shipped-1", To: "+12025550142", Text: "Your order has shipped."}
	tx, err := book.Pool().Begin(ctx)
	require.NoError(t, err)
	_, err = enqueue.Tx(ctx, tx, n)
	require.NoError(t, err)
	require.NoError(t, tx.Commit(ctx))
	var record readback.Record
	require.Eventually(t, func() bool {
		record, err = readback.Of(book).Get(ctx, n.ID)
		return err == nil && record.State == notice.Unconfirmed
	}, time.Minute, 20*time.Millisecond)
	require.NoError(t, texts.Stop(ctx))

	// The tests' Postgres runs without fsync.
	require.Regexp(t, `(?s)ok +credentials +acme accepts them.*1 check failed: durability`, run(1, "doctor"))
	run(0, "audit", "--since", "1h")

	// The text turns up at the gateway after all.
	receipt, err := provider.SendOnce(ctx, gateway.Message{Key: gateway.Key(n.ID), To: n.To, Text: n.Text}, nil)
	require.NoError(t, err)
	require.Contains(t, run(1, "audit", "--since", "1h"), receipt.MessageID)
	run(1, "resolve", n.ID, "--message-id", "m99")
	run(0, "resolve", n.ID, "--message-id", receipt.MessageID)
	record, err = readback.Of(book).Get(ctx, n.ID)
	require.NoError(t, err)
	require.Equal(t, receipt.MessageID, record.MessageID)
	require.Equal(t, []string{n.Text}, fake.Texts(n.To))
	run(0, "audit", "--since", "1h")

	env = append(env, "ACME_KEY=wrong")
	require.Contains(t, run(1, "doctor"), "failed: durability, credentials")
}
