package doctor

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/setup"
)

func TestSettingsThatWouldFailUnseen(t *testing.T) {
	t.Parallel()
	const longSecret = "whsec_bmV3LXNlY3JldC1mb3ItdGVzdHMtb25seS0wMDAwMDA="
	// No case gets as far as a request, and one that did would end with this context.
	ended, end := context.WithCancel(t.Context())
	end()
	for _, c := range []struct {
		check   func(*exam, context.Context) Check
		environ string
		want    Verdict
		says    string
	}{
		{(*exam).checkPager, "PAGERDUTY_ROUTING_KEY=0123456789abcdef0123456789abcdef", OK, "is on"},
		{(*exam).checkPager, "PAGERDUTY_ROUTING_KEY=R0123456789ABCDEFGHIJ0123456789Z", OK, "is on"},
		{(*exam).checkPager, "PAGERDUTY_ROUTING_KEY=u+0123456789abcdefgh", Fail, "32 letters"},
		{(*exam).checkPager, "PAGERDUTY_ROUTING_KEY=short PAGERDUTY_EVENTS_URL=http://127.0.0.1:1", Warn, "32 letters"},
		{(*exam).checkPublicURL, "SENDONCE_PUBLIC_URL=http://localhost:8080", Fail, "cannot reach"},
		{(*exam).checkPublicURL, "", Warn, "off"},
		{(*exam).checkWebhooks, "SENDONCE_WEBHOOK_URL=http://127.0.0.1:1 SENDONCE_WEBHOOK_SECRET=" + longSecret, OK, "notice events"},
		{(*exam).checkWebhooks, "SENDONCE_WEBHOOK_URL=http://127.0.0.1:1 SENDONCE_WEBHOOK_SECRET=" + longSecret + ",whsec_a2V5", Warn, "24 bytes"},
		{(*exam).checkResends, "SENDONCE_AUTO_RESENDS=3", Warn, "no canary"},
		{(*exam).checkResends, "SENDONCE_AUTO_RESENDS=3 SENDONCE_CANARY_TO=+12025550199", OK, "with a canary"},
	} {
		var e exam
		var err error
		twilio := []string{"TWILIO_ACCOUNT_SID=AC1", "TWILIO_AUTH_TOKEN=token", "TWILIO_FROM=+12025550100"}
		e.settings, err = config.Load(slices.Concat(twilio, strings.Fields(c.environ)), config.NeedGateway)
		require.NoError(t, err)
		e.gateway, err = setup.NewGateway(e.settings)
		require.NoError(t, err)
		got := c.check(&e, ended)
		require.Equal(t, c.want, got.Verdict, c.environ)
		require.Contains(t, got.Detail, c.says)
	}
}

func TestAHostIsJudgedByItsNameAlone(t *testing.T) {
	t.Parallel()
	for name, local := range map[string]bool{
		"127.0.0.1:8080": true, "[::1]": true, "0.0.0.0": true, "10.1.2.3": true, "192.168.1.9": true, "[::ffff:172.16.0.1]": true,
		"[fd00::1]": true, "[fe80::1]": true, "100.100.1.1": true, "LOCALHOST.": true, "sendonce": true, "sms.default.svc.cluster.local": true,
		"sms.example.com": false, "local.example.com": false, "203.0.113.7": false, "[2001:db8::1]": false,
	} {
		require.Equal(t, local, isLocal(host("https://"+name)), name)
	}
}
