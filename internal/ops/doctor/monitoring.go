package doctor

import (
	"context"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/edge/webhook"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/setup"
)

// routingKey is the shape of an integration's key and of an orchestration's. A REST API key is shorter.
var routingKey = regexp.MustCompile(`^[A-Za-z0-9]{32}$`)

func (e *exam) checkPager(context.Context) Check {
	const wrongShape = "PAGERDUTY_ROUTING_KEY is not 32 letters and digits, so PagerDuty would refuse every page"
	const mend = "copy the Integration Key of an Events API v2 integration, and not a REST API key"
	switch key := e.settings.PagerDutyRoutingKey; {
	case e.partial:
		return skipped("needs the settings")
	case key == "":
		return warn("the built-in pager is off, so nobody is paged unless Prometheus watches /metrics",
			"set PAGERDUTY_ROUTING_KEY, or load deploy/alerts.yml into Prometheus")
	case routingKey.MatchString(key):
		return ok("the built-in pager is on; its key is not tried, since that would page")
	case strings.HasSuffix(host(e.settings.PagerDutyEventsURL), ".pagerduty.com"):
		return fail(wrongShape, mend)
	}
	// Another service that speaks this API may have keys of its own shape.
	return warn(wrongShape, mend)
}

// checkPublicURL judges the name before checkCallbacks connects, because this host reaches addresses that the gateway cannot.
func (e *exam) checkPublicURL(ctx context.Context) Check {
	_, takesCallbacks := e.gateway.(gateway.CallbackReader)
	if public := host(e.settings.PublicURL); takesCallbacks && public != "" && isLocal(public) && !isLocal(host(e.baseURL())) {
		return fail("SENDONCE_PUBLIC_URL names "+public+", which the gateway cannot reach from the internet, so no callback would arrive",
			"set it to the service's public address, or unset it")
	}
	return e.checkCallbacks(ctx)
}

func (e *exam) checkWebhooks(ctx context.Context) Check {
	switch off, err := e.webhooksAreOff(ctx); {
	case e.partial:
		return skipped("needs the settings")
	case e.settings.WebhookURL == "":
		return skipped("off: SENDONCE_WEBHOOK_URL is unset")
	case err != nil:
		return refused(err)
	case off:
		return warn("these settings ask for events that the service's own do not, so they are not recorded",
			"start `sendonce serve` with SENDONCE_WEBHOOK_URL and SENDONCE_WEBHOOK_EVENTS as they are here")
	case webhook.AnyShort(e.settings.WebhookSecret, e.settings.WebhookSecondSecret):
		return warn("SENDONCE_WEBHOOK_SECRET is under 24 bytes, so it could be guessed", "replace it as docs/integrate/webhooks.md says")
	}
	return ok("on, for " + strings.Join(e.settings.WebhookEvents, " and ") + " events; the receiver is not tried")
}

// webhooksAreOff reports whether the service, once it has run, records fewer kinds of event than the settings ask for.
func (e *exam) webhooksAreOff(ctx context.Context) (bool, error) {
	if e.ledger == nil {
		return false, nil
	}
	if rules, err := installation.Of(e.ledger).Rules(ctx); err != nil || rules == nil {
		return false, err
	}
	on, err := installation.Of(e.ledger).Features(ctx)
	return slices.ContainsFunc(setup.WebhookFeatures(e.settings), func(wanted installation.Feature) bool { return !slices.Contains(on, wanted) }), err
}

func (e *exam) checkResends(context.Context) Check {
	switch {
	case e.partial:
		return skipped("needs the settings")
	case e.settings.AutoResends == 0:
		return skipped("off: SENDONCE_AUTO_RESENDS is 0")
	case len(e.settings.CanaryTo) == 0:
		return warn("automatic, but with no canary, so a vanished post is not resent until a later text has gone out",
			"set SENDONCE_CANARY_TO to a number that the shop owns")
	}
	return ok("automatic, with a canary")
}

func host(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
}

// sharedAddresses is the range of carriers' NAT, and of overlay networks such as Tailscale.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

// isLocal reports whether a host means nothing outside its own network. It resolves no name.
func isLocal(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return !addr.IsGlobalUnicast() || addr.IsPrivate() || sharedAddresses.Contains(addr.Unmap())
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "svc", "arpa", "test", "invalid"}, host[dot+1:])
}
