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
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

// browser is one tab of a real Chromium. It starts signed in as admin.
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
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	b := browser{t, ctx, url}
	b.do(chromedp.EmulateViewport(1200, 760))
	b.signIn("admin", servicetest.AdminPassword)
	b.prefer("light")
	return b
}

// step runs a subtest. The steps share one tab and one ledger, so their order matters.
func (b browser) step(name string, run func(*testing.T, browser)) {
	b.t.Run(name, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(b.ctx, 3*servicetest.Patience)
		defer cancel()
		run(t, browser{t, ctx, b.url})
	})
}

func (b browser) signIn(name, password string) {
	_, err := chromedp.Call(b.ctx, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{
		"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password)),
	}})
	require.NoError(b.t, err)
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

// smallTargets leaves out links in running text, and those that are stretched over their row or tile.
const smallTargets = `[...document.querySelectorAll("a, button, select, input:not([type=hidden])")]
	.filter(e => !e.matches(".skip, .manual a, form p a") && getComputedStyle(e, "::after").position != "absolute")
	.filter(e => Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.outerHTML)`

// checkOnPhone shrinks the tab to a small phone, and visits each of the named paths.
func (b browser) checkOnPhone(paths map[string]string) {
	b.t.Helper()
	const width = 340
	b.do(chromedp.EmulateViewport(width, 700))
	for name, path := range paths {
		b.visit(path)
		b.shoot("phone-" + name)
		assert.LessOrEqual(b.t, evaluate[int](b, `document.documentElement.scrollWidth`), width, "%s scrolls sideways", name)
		assert.Zero(b.t, evaluate[int](b, `[...document.querySelectorAll("td.id, td.text")].filter(td => td.clientWidth < 150).length`), "%s squeezes its list", name)
		assert.Empty(b.t, evaluate[[]string](b, smallTargets), "%s has targets too small for a finger", name)
	}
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
