package demo

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/internal/setup"
	"github.com/sendonce/sendonce/notice"
)

const patience = 2 * time.Minute

func TestOnce(t *testing.T) {
	t.Parallel()
	for name, vanished := range map[string]string{
		"twilio": `(?s)vanished +not_sent/absent.*automatic resend of vanished.*never arrives +\d+ +not_sent/absent, then delivered +1 text\n`,
		"bird":   `vanished .* [2-9] +delivered +1 text\n`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			err := run(t.Context(), &out, Options{Gateway: name, Once: true}, patience)
			require.NoError(t, err, out.String())
			// A busy machine adds timeouts of its own, and with them posts and resends. It may also make a later text the control, in the canary's place.
			for _, want := range []string{
				vanished, `healthy .* delivered +1 text\n`, `lost-reply .* delivered +1 text\n`, `slow-gateway .* delivered +1 text\n`,
				`bad-number .* not_sent/rejected +nothing\n`, `On-call was not woken`, `idempotency key`, `(?s)rolled back.*got 1 text`,
				`template +sending +Worded as "Bonjour Zoé`, `template\S* +replied +"Merci`, `(?s)stop\S* +replied +"Stop please" opts the number out.*after-stop +not_sent`,
				`after-stop .* 0 +not_sent/opted_out +nothing\n`, `landline .* not_sent/rejected, then accepted +1 email\n`,
				`overtaken .* 0 +not_sent/replaced +nothing\n`, `later-news .* delivered +1 text\n`, `withdrawn .* 0 +not_sent/canceled +nothing\n`,
				`flood .* 3 delivered.* 2 not_sent/too_many +3 texts\n`, `(?s)"created: shopify-1114".*"repeated: shopify-1114"`, `shopify-1114 .* delivered +1 text\n`,
				`The report counts \d+ texts in \d+ segments for 0\.0\d+ USD`,
			} {
				require.Regexp(t, want, out.String())
			}
			if name == "twilio" {
				require.Regexp(t, `(?s)failover\S* +pending +Refused.*failover\S* +accepted +Accepted by the spare route, bird.*so Bird sends[^\n]* delivered +1 text\n`, out.String())
			}
			requireNarrow(t, out.String())
			t.Log(out.String())
		})
	}
}

// requireNarrow allows wide lines only where a timeout that no scene asked for has brought a resend.
func requireNarrow(t *testing.T, printed string) {
	t.Helper()
	if strings.Count(printed, "automatic resend of") == strings.Count(printed, "automatic resend of vanished") {
		require.NotRegexp(t, `.{101}`, printed)
	}
}

func TestAResendIsToldAfterTheClosureThatMadeIt(t *testing.T) {
	t.Parallel()
	s, commit := &stage{told: map[string]int{"a": 2}}, time.Now()
	lines := s.newEvents([]readback.Record{
		{ID: "a", History: []lifecycle.Event{{}, {State: notice.Unconfirmed}, {At: commit, State: notice.NotSent, Reason: notice.Absent}}},
		{ID: "a~2", ResendOf: "a", History: []lifecycle.Event{{At: commit.Add(-time.Second), State: notice.Pending, Note: "An automatic resend of a."}}},
	})
	require.Len(t, lines, 2)
	require.False(t, lines[1].at.Before(lines[0].at))
}

func TestASecondTextIsAnError(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	s := &stage{protocol: simulator.Twilio, out: &out}
	t.Cleanup(func() { require.NoError(t, s.stop()) })
	require.NoError(t, s.start(t.Context()))
	behindItsBack, err := setup.NewGateway(s.settings)
	require.NoError(t, err)
	_, err = behindItsBack.SendOnce(t.Context(), gateway.Message{Key: gateway.Key("extra"), To: faultScenes[0].phone, Text: "Again.", ValidFor: time.Hour}, nil)
	require.NoError(t, err)

	require.EqualError(t, s.play(t.Context(), patience), "the ledger and the phone disagree: healthy is delivered, and the phone got 2 texts")
	require.NotContains(t, out.String(), "agree")
}

func TestAgree(t *testing.T) {
	t.Parallel()
	one := []simulator.Message{{ID: "m1", Status: "delivered"}}
	require.True(t, agree(readback.Record{State: notice.Delivered, MessageID: "m1"}, one))
	require.True(t, agree(readback.Record{State: notice.NotSent}, nil))
	require.False(t, agree(readback.Record{State: notice.NotSent}, one))
	require.False(t, agree(readback.Record{State: notice.Delivered, MessageID: "m1"}, nil))
	require.False(t, agree(readback.Record{State: notice.Delivered, MessageID: "m2"}, one))
	require.False(t, agree(readback.Record{State: notice.Undelivered, MessageID: "m1"}, one))
	require.False(t, agree(readback.Record{State: notice.Unconfirmed}, append(one, one...)))
}

func TestWhatItPrintsWorksUntilItIsStopped(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithTimeout(t.Context(), patience)
	defer interrupt()
	reader, writer := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, writer, Options{Gateway: "twilio"}, patience)
		writer.Close()
	}()
	lines, printed := bufio.NewScanner(reader), ""
	await := func(pattern string) string {
		for re := regexp.MustCompile(pattern); ; printed += lines.Text() + "\n" {
			if match := re.FindStringSubmatch(printed); match != nil {
				return match[1]
			}
			require.True(t, lines.Scan(), "%s is not in:\n%s", pattern, printed)
		}
	}

	console, err := url.Parse(await(`Console +(\S+)`))
	require.NoError(t, err)
	riverUI, err := url.Parse(await(`River UI +(\S+)`))
	require.NoError(t, err)
	riverUI.User = console.User
	support, err := url.Parse(await(`Support +(\S+)`))
	require.NoError(t, err)
	for _, state := range notice.States() {
		response, err := http.Get(support.String() + "notices?prefix=order-&state=" + string(state))
		require.NoError(t, err)
		list, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Contains(t, string(list), `href="/notices/order-`, state)
	}
	phones, err := url.Parse(await(`Phones +(\S+)`))
	require.NoError(t, err)
	for _, page := range []*url.URL{console, riverUI, phones, phones.JoinPath("mailbox")} {
		response, err := http.Get(page.String())
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusOK, response.StatusCode, page.Path)
	}
	curl := exec.Command("sh", "-c", await(`(curl .*\n.*)\n`))
	curl.Env = append(curl.Environ(), "no_proxy=*")
	answer, err := curl.CombinedOutput()
	require.NoError(t, err, "%s", answer)
	require.Contains(t, string(answer), `"state"`)
	await(`(mine +delivered)`)
	requireNarrow(t, printed)

	interrupt()
	_, err = io.Copy(io.Discard, reader)
	require.NoError(t, err)
	require.NoError(t, <-ended)
	_, err = net.Dial("tcp", console.Host)
	require.Error(t, err)
}

func TestAnInterruptedRunProvesNothing(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	require.EqualError(t, Run(ctx, io.Discard, Options{Gateway: "twilio", Once: true}), "the demo was interrupted")
	require.NoError(t, Run(ctx, io.Discard, Options{Gateway: "twilio"}))
}
