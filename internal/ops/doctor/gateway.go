package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

func (e *exam) checkCredentials(ctx context.Context) Check {
	if e.gateway == nil {
		return skipped("needs the gateway's settings")
	}
	name, asked := e.gateway.Contract().Name, time.Now()
	now, err := e.gateway.Probe(ctx)
	if err != nil {
		settings := "the " + strings.ToUpper(name) + "_ settings"
		if e.route.Name != lifecycle.Default {
			settings = "routes." + e.route.Name + " in the file of SENDONCE_CONFIG"
		}
		return fail(err.Error(), "check "+settings+", and that this host can reach the gateway")
	}
	if e.answered[e.route] = true; !now.IsZero() {
		e.readClock(name, asked, now, time.Second)
	}
	if identifier, asks := e.gateway.(gateway.Identifier); asks {
		if err := identifier.Identify(ctx); err != nil {
			return warn(name+" accepts them for reading, but did not name their workspace, so a change of API key would strand the notices in doubt: "+err.Error(),
				"allow the API key to read its workspace")
		}
	}
	return ok(name + " accepts them for reading; sending is not tried")
}

// refusal tells our own 403 from a proxy's or a firewall's.
const refusal = "the signature is wrong"

func (e *exam) checkCallbacks(ctx context.Context) Check {
	reader, takesCallbacks := e.gateway.(gateway.CallbackReader)
	switch {
	case e.gateway == nil:
		return skipped("needs the gateway's settings")
	case !takesCallbacks:
		return skipped("statuses are polled on " + e.gateway.Contract().Name)
	case e.settings.PublicURL == "":
		return warn("off, so receipts come only from replies, lookups and polls", "set SENDONCE_PUBLIC_URL")
	}
	url := e.settings.PublicURL + reader.CallbackPath()
	if err := reachesUs(ctx, url); err != nil {
		return fail(err.Error(), "check that `sendonce serve` runs, and that SENDONCE_PUBLIC_URL leads straight to it, with no login or redirect")
	}
	return ok("from this host, " + url + " reaches sendonce, which refuses an unsigned callback")
}

func reachesUs(ctx context.Context, url string) error {
	return refusesUnsigned(ctx, url, "callback", http.StatusForbidden, refusal)
}

// refusesUnsigned posts an empty request, which sendonce refuses with that status and in those words.
func refusesUnsigned(ctx context.Context, url, what string, status int, words string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	// A signature covers the URL, so it would not survive a redirect.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1024)) // A cut body fails the comparison.
	if response.StatusCode != status || !strings.Contains(string(body), words) {
		return fmt.Errorf("%s answered an unsigned %s with %d, and not with sendonce's own %d", url, what, response.StatusCode, status)
	}
	return nil
}

const sample = 5

var errEnough = errors.New("enough messages were read")

func (e *exam) checkLookups(ctx context.Context) Check {
	if !e.answered[e.route] {
		return skipped("needs the credentials")
	}
	// Look for a purge first, because a purged log may be empty and would pass for a new account's.
	if purged, found := e.findPurge(ctx); found {
		return purged
	}
	var read, redacted int
	err := e.gateway.Log(ctx, time.Now().AddDate(-1, 0, 0), func(message gateway.Logged) error {
		if message.Redacted {
			redacted++
		}
		if read++; read == sample {
			return errEnough
		}
		return nil
	})
	hidden := fmt.Sprintf("the log hides the text or number of %d of %d messages, so a send in doubt may stay unconfirmed", redacted, read)
	const mend = "turn message redaction off at the gateway"
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return warn("this gateway keeps no log, so a send in doubt may stay unconfirmed", "resolve those by hand, as docs/reference/commands.md says")
	case err != nil && !errors.Is(err, errEnough):
		return fail(err.Error(), "check that the credentials may list messages")
	case read == 0:
		return skipped("the gateway's log has no message yet; check again after the first")
	case redacted == read:
		return fail(hidden, mend)
	case redacted > 0:
		return warn(hidden, mend)
	}
	return ok(fmt.Sprintf("the log shows what a lookup needs, in %d of %d messages", read, read))
}
