package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/notice"
)

func TestSendOneByFlags(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh := databaseShell(t, shop.DatabaseURL)
	send := []string{"send", "--id", "a", "--to", "(202) 555-0142", "--text", "Hello", "--occurred-at", "2126-03-01T14:30:00+05:30"}
	sh.fails("national number", send...)
	send = append(send, "--country", "us")
	require.Contains(t, sh.ok(send...), "a: created")
	require.Equal(t, "2126-03-01T14:30:00+05:30", shop.AwaitSent("a").OccurredAt)
	require.EqualValues(t, "repeated", decoded[explainedNotice](t, sh.ok(append(send, "--json")...)).Status)
	sh.fails("another number or text", append(send, "--text", "Goodbye")...)
	sh.fails("needs quotes", append(send, "world")...)
	require.Len(t, shop.Sim.Texts("+12025550142"), 1)
}

func TestSendNamesBadLinesTakesTheRestAndIsSafeToRunAgain(t *testing.T) {
	t.Parallel()
	sh := databaseShell(t, pgtest.Migrated(t))
	conflict := servicetest.Notice(0)
	conflict.Text = "Another text"
	lines := asLines(t, servicetest.Notices(0, 2)...) + "\n{oops\n" + asLines(t, conflict) + asLines(t, servicetest.Notices(2, 2500)...)
	file := filepath.Join(t.TempDir(), "notices.jsonl")
	require.NoError(t, os.WriteFile(file, []byte(lines), 0o600))

	first := sh.fails("2 lines refused", "send", file)
	require.Equal(t, "2502 created, 0 repeated, 2 refused.\n", first.stdout)
	require.Contains(t, first.stderr, "line 4: a notice must be valid JSON")
	require.Contains(t, first.stderr, "line 5: id: already names")

	again := decoded[sendReport](t, sh.typing(lines).fails("2 lines refused", "send", "-", "--json").stdout)
	require.Equal(t, "0 created, 2502 repeated, 2 refused", again.String())
	require.Equal(t, "shipped-0", again.Problems[1].ID)
	require.Len(t, decoded[noticeList](t, sh.ok("list", "--limit", "5000", "--json")).Notices, 2502)
	sh.fails("no such file", "send", file+".missing")
	sh.typing("id,to,text\n").fails("is CSV", "send")
}

func TestALineFromASlowPipeIsSentAtOnce(t *testing.T) {
	t.Parallel()
	shop := servicetest.Start(t, servicetest.Options{})
	sh, finished := shellAt(t, shop), make(chan ran)
	var pipe *io.PipeWriter
	sh.stdin, pipe = io.Pipe()
	go func() { finished <- sh.run("send") }()
	for _, n := range servicetest.Notices(0, 2) {
		_, err := io.WriteString(pipe, asLines(t, n))
		require.NoError(t, err)
		shop.Await(n.ID, notice.Delivered)
	}
	require.NoError(t, pipe.Close())
	require.Equal(t, "2 created, 0 repeated, 0 refused.\n", (<-finished).stdout)
}
