package console_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

// browser is one tab of a real Chromium, signed in as admin.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("CI"), "CI must have chromium on its PATH")
	t.Skip("install chromium to run the browser test")
	return ""
}

func openBrowser(t *testing.T, path, url string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(servicetest.Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// The browser can reach nothing but loopback.
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 3*servicetest.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	b := browser{t, ctx, url}
	b.do(chromedp.EmulateViewport(1200, 760))
	_, err := chromedp.Call(ctx, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{
		"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("admin:"+servicetest.AdminPassword)),
	}})
	require.NoError(t, err)
	b.prefer("light")
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
}

func (b browser) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

func evaluate[T any](b browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

// tabTo presses Tab until the focus is on the control with that label.
func (b browser) tabTo(label string) {
	b.t.Helper()
	for range 30 {
		b.do(chromedp.KeyEvent("\t"))
		if evaluate[string](b, `document.activeElement.ariaLabel ?? document.activeElement.innerText`) == label {
			return
		}
	}
	require.FailNow(b.t, "the keyboard does not reach "+label)
}

// enter presses Enter, and waits for the page that follows.
func (b browser) enter() {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent("\r"))
	require.NoError(b.t, err)
}

// leave runs a script that leaves the page, and waits for one whose title starts so.
func (b browser) leave(script, title string) {
	b.t.Helper()
	evaluate[int](b, `setTimeout(() => { `+script+` })`)
	require.Eventually(b.t, func() bool {
		// It fails while one page replaces another.
		now, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.title : ""`))
		return err == nil && strings.HasPrefix(now, title)
	}, servicetest.Patience, 20*time.Millisecond)
}

func (b browser) back(title string) {
	b.t.Helper()
	b.leave(`history.back()`, title)
}

// doubleClick's second click comes while the first request is under way.
func (b browser) doubleClick(selector, title string) {
	b.t.Helper()
	b.leave(fmt.Sprintf(`const button = document.querySelector(%q); button.click(); setTimeout(() => button.click(), 5)`, selector), title)
}

func (b browser) text() string { return evaluate[string](b, `document.body.innerText`) }

// awaitText is for River UI, which draws its pages after they load.
func (b browser) awaitText(phrase string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](fmt.Sprintf(`document.body.innerText.includes(%q)`, phrase),
		chromedp.WithPollingMutation(), chromedp.WithPollingTimeout(servicetest.Patience)))
	require.NoError(b.t, err, "%q is not in:\n%s", phrase, b.text())
}

// shoot saves a screenshot, if SENDONCE_SCREENSHOTS names a directory.
func (b browser) shoot(name string) {
	b.t.Helper()
	if dir := os.Getenv("SENDONCE_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		require.NoError(b.t, err)
		require.NoError(b.t, os.MkdirAll(dir, 0o755))
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o644))
	}
}
