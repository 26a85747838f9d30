package config_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap/zapcore"

	"github.com/sendonce/sendonce/config"
)

const everything = config.NeedDatabase | config.NeedGateway

var least = []string{
	"DATABASE_URL=postgres://shop:pw@127.0.0.1/shop", "TWILIO_ACCOUNT_SID=AC1", "TWILIO_AUTH_TOKEN=token", "TWILIO_FROM=+12025550100",
}

func load(more ...string) (config.Config, error) {
	return config.Load(slices.Concat(least, more), everything)
}

func mustLoad(t *testing.T, more ...string) config.Config {
	t.Helper()
	c, err := load(more...)
	require.NoError(t, err)
	return c
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	c, err := config.Load(nil, 0)
	require.NoError(t, err)
	require.Equal(t, config.Config{
		Addr: "127.0.0.1:8080", LogLevel: zapcore.InfoLevel, Gateway: "twilio", Twilio: config.Twilio{BaseURL: "https://api.twilio.com"},
		Attempts: 3, AttemptTimeout: 2 * time.Second, Concurrency: 100, ReconcileEvery: 15 * time.Second, Settle: 30 * time.Minute, CustomerLimit: 20, SameTextLimit: 3,
		ExpireAfter: 48 * time.Hour, TimeZone: "auto", SMTPTimeout: 2 * time.Minute, Retain: 720 * time.Hour, WebhookEvents: []string{"notice"},
		PageCount: 25, PageAge: 45 * time.Minute, PagerDutyEventsURL: "https://events.pagerduty.com/v2/enqueue",
	}, c)
}

func TestEverySettingReachesItsField(t *testing.T) {
	t.Parallel()
	environ := strings.Fields(`
		SENDONCE_POLL_ONLY=true SENDONCE_OUTBOX_URL=postgres:///orders SENDONCE_ADDR=[::1]:81 PORT=ignored
		SENDONCE_API_TOKEN=a=b SENDONCE_ADMIN_PASSWORD=c SENDONCE_SUPPORT_PASSWORD=d SENDONCE_METRICS_TOKEN=e
		SENDONCE_PUBLIC_URL=https://example.com/sms SENDONCE_LOG_LEVEL=debug SENDONCE_GATEWAY=bird
		TWILIO_API_KEY=SK1 TWILIO_API_SECRET=f TWILIO_MESSAGING_SERVICE_SID=MG1 TWILIO_BASE_URL=http://127.0.0.1:1
		BIRD_API_KEY=bk_eu1_g BIRD_FROM=MyShop BIRD_BASE_URL=http://127.0.0.1:2
		SENDONCE_ATTEMPTS=20 SENDONCE_ATTEMPT_TIMEOUT=5s SENDONCE_CONCURRENCY=10000 SENDONCE_RATE=0.5
		SENDONCE_RECONCILE_EVERY=2s SENDONCE_SETTLE=1s SENDONCE_WEBHOOK_URL=https://example.com/hook?a=1 SENDONCE_WEBHOOK_SECRET=whsec_a2V5,whsec_b2xk
		SENDONCE_WEBHOOK_EVENTS=outbox SENDONCE_AUTO_RESENDS=3 SENDONCE_CUSTOMER_LIMIT=7 SENDONCE_SAME_TEXT_LIMIT=Off SENDONCE_CANARY_TO=+12025550199,+541155550199 SENDONCE_PAGE_WARNINGS=true
		SENDONCE_EXPIRE_AFTER=36h SENDONCE_QUIET_HOURS=21:00-08:00 SENDONCE_TIME_ZONE=Asia/Tokyo SENDONCE_COUNTRIES=US,CA
		SENDONCE_ONLY_TO=+12025550142 SENDONCE_RETAIN=7d SENDONCE_PAGE_COUNT=4 SENDONCE_PAGE_AGE=3s
		SENDONCE_TEMPLATES=texts SHOPIFY_WEBHOOK_SECRET=i
		SENDONCE_SMTP_URL=smtps://u:j@127.0.0.1:4 SENDONCE_EMAIL_FROM=orders@acme.example SENDONCE_EMAIL_REPLY_TO=help@acme.example SENDONCE_SMTP_TIMEOUT=10m
		PAGERDUTY_ROUTING_KEY=h PAGERDUTY_EVENTS_URL=http://127.0.0.1:3/v2/enqueue`)
	require.Empty(t, config.Unknown(environ))
	require.Equal(t, config.Config{
		DatabaseURL: "postgres://shop:pw@127.0.0.1/shop", PollOnly: true, OutboxURL: "postgres:///orders", Addr: "[::1]:81",
		APIToken: "a=b", AdminPassword: "c", SupportPassword: "d", MetricsToken: "e",
		PublicURL: "https://example.com/sms", LogLevel: zapcore.DebugLevel, Gateway: "bird",
		Twilio: config.Twilio{
			AccountSID: "AC1", AuthToken: "token", APIKey: "SK1", APISecret: "f",
			From: "+12025550100", MessagingServiceSID: "MG1", BaseURL: "http://127.0.0.1:1",
		},
		Bird:     config.Bird{APIKey: "bk_eu1_g", From: "MyShop", BaseURL: "http://127.0.0.1:2"},
		Attempts: 20, AttemptTimeout: 5 * time.Second, Concurrency: 10000, Rate: 0.5, ReconcileEvery: 2 * time.Second, Settle: time.Second,
		WebhookURL: "https://example.com/hook?a=1", WebhookSecret: "whsec_a2V5", WebhookSecondSecret: "whsec_b2xk",
		WebhookEvents: []string{"outbox"}, AutoResends: 3, CustomerLimit: 7, CanaryTo: []string{"+12025550199", "+541155550199"}, PageWarnings: true,
		ExpireAfter: 36 * time.Hour, QuietHours: "21:00-08:00", TimeZone: "Asia/Tokyo", Countries: []string{"US", "CA"},
		OnlyTo: []string{"+12025550142"}, Retain: 168 * time.Hour, PageCount: 4, PageAge: 3 * time.Second,
		Templates: "texts", ShopifySecret: "i", SMTPURL: "smtps://u:j@127.0.0.1:4", EmailFrom: "orders@acme.example", EmailReplyTo: "help@acme.example", SMTPTimeout: 10 * time.Minute,
		PagerDutyRoutingKey: "h", PagerDutyEventsURL: "http://127.0.0.1:3/v2/enqueue",
	}, mustLoad(t, environ...))
}

func TestTypedValuesEqualCleanOnes(t *testing.T) {
	t.Parallel()
	for typed, clean := range map[string]string{
		"TWILIO_AUTH_TOKEN= abc123\r\n":                      "TWILIO_AUTH_TOKEN=abc123",
		"\ufeffSENDONCE_ATTEMPTS =5":                         "SENDONCE_ATTEMPTS=5",
		"SENDONCE_ATTEMPTS= ":                                "",
		`SENDONCE_API_TOKEN=""`:                              "",
		"SENDONCE_ADMIN_PASSWORD=off":                        "",
		"SENDONCE_RATE=OFF":                                  "",
		"SENDONCE_RATE=0":                                    "",
		"SENDONCE_QUIET_HOURS=off":                           "",
		"SENDONCE_COUNTRIES=off":                             "",
		"SENDONCE_ONLY_TO=off":                               "",
		"PAGERDUTY_ROUTING_KEY=off":                          "",
		"SENDONCE_TIME_ZONE=utc":                             "SENDONCE_TIME_ZONE=UTC",
		"SENDONCE_TIME_ZONE=Auto":                            "",
		"SENDONCE_SMTP_URL=off":                              "",
		"SENDONCE_WEBHOOK_EVENTS=Reply notice":               "SENDONCE_WEBHOOK_EVENTS=notice,reply",
		"SENDONCE_GATEWAY=Twilio":                            "",
		"BIRD_FROM=left over from another day":               "",
		"PORT=3000":                                          "SENDONCE_ADDR=:3000",
		"SENDONCE_RATE=10/s":                                 "SENDONCE_RATE=10",
		"SENDONCE_POLL_ONLY=Yes":                             "SENDONCE_POLL_ONLY=true",
		"SENDONCE_LOG_LEVEL=WARN":                            "SENDONCE_LOG_LEVEL=warn",
		"SENDONCE_RETAIN=1d 12h":                             "SENDONCE_RETAIN=36h",
		"SENDONCE_RETAIN=1.5d":                               "SENDONCE_RETAIN=36h",
		"SENDONCE_SETTLE=90 s":                               "SENDONCE_SETTLE=1m30s",
		`SENDONCE_QUIET_HOURS="21:00 – 8:00"`:                "SENDONCE_QUIET_HOURS=21:00-08:00",
		"SENDONCE_COUNTRIES=us, ca uk,":                      "SENDONCE_COUNTRIES=US,CA,GB",
		"SENDONCE_ONLY_TO=+1 (202) 555-0142 +1 202 5550143":  "SENDONCE_ONLY_TO=+12025550142,+12025550143",
		"TWILIO_FROM=\u202a+1 (202) 555-0100\u202c":          "",
		"SENDONCE_PUBLIC_URL=HTTPS://example.com/":           "SENDONCE_PUBLIC_URL=https://example.com",
		"SENDONCE_WEBHOOK_SECRET=a2V5":                       "SENDONCE_WEBHOOK_SECRET=whsec_a2V5",
		"SENDONCE_WEBHOOK_SECRET=a2V5 , b2xk":                "SENDONCE_WEBHOOK_SECRET=whsec_a2V5,whsec_b2xk",
		"SENDONCE_WEBHOOK_SECRET=whsec_a2V5,":                "SENDONCE_WEBHOOK_SECRET=whsec_a2V5",
		"SENDONCE_WEBHOOK_EVENTS=Outbox, notice outbox":      "SENDONCE_WEBHOOK_EVENTS=notice,outbox",
		"SENDONCE_CANARY_TO=+1 (202) 555-0199, +12025550199": "SENDONCE_CANARY_TO=+12025550199",
		"SENDONCE_CANARY_TO=off":                             "",
	} {
		require.Equal(t, mustLoad(t, clean), mustLoad(t, typed), typed)
	}
	for _, sender := range []string{"12345", "My Shop", "A&B 24"} {
		require.Equal(t, sender, mustLoad(t, "TWILIO_FROM="+sender).Twilio.From)
	}
	require.Equal(t, ":3000", mustLoad(t, "PORT=3000", `SENDONCE_ADDR=""`).Addr)
	mustLoad(t, "DATABASE_URL=host=127.0.0.1 dbname=shop")
	mustLoad(t, "TWILIO_FROM=", "TWILIO_MESSAGING_SERVICE_SID=MG1")
	mustLoad(t, "TWILIO_AUTH_TOKEN=", "TWILIO_API_KEY=SK1", "TWILIO_API_SECRET=s")
}

func TestEmailSettingsAsTheyAreTyped(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"SMTP://mail.example/":                       "smtp://mail.example:587",
		"smtps://qa@acme.example:p%2Fw@mail.example": "smtps://qa%40acme.example:p%2Fw@mail.example:465",
		"smtp://[::1]:1025":                          "smtp://[::1]:1025",
	} {
		require.Equal(t, want, mustLoad(t, "SENDONCE_SMTP_URL="+typed, "SENDONCE_EMAIL_FROM=orders@acme.example").SMTPURL)
	}
	for typed, want := range map[string]string{
		`"Café Acme <orders@acme.example>"`:  "Café Acme <orders@acme.example>",
		`Acme, Inc. <orders@acme.example>`:   `"Acme, Inc." <orders@acme.example>`,
		`"Acme, Inc." <orders@acme.example>`: `"Acme, Inc." <orders@acme.example>`,
	} {
		require.Equal(t, want, mustLoad(t, "SENDONCE_EMAIL_FROM="+typed).EmailFrom)
	}
	require.Equal(t, []string{"+12025550142", "qa+1@acme.example", "b@acme.example", "+12025550143"},
		mustLoad(t, "SENDONCE_ONLY_TO=+1 202 555 0142 QA+1@Acme.example; <b@acme.example> +1 202 555 0143").OnlyTo)
}

func TestEachMistakeIsNamedOnce(t *testing.T) {
	t.Parallel()
	for environ, want := range map[string]string{
		"DATABASE_URL=":                                "DATABASE_URL is required",
		"DATABASE_URL=mysql://127.0.0.1/shop":          "DATABASE_URL must be like postgres://",
		"DATABASE_URL=jdbc:postgresql://h/shop?user=a": "DATABASE_URL must be like postgres://",
		"SENDONCE_ADDR=8080":                           "SENDONCE_ADDR must be host:port",
		"PORT=http":                                    "PORT must be a number",
		"SENDONCE_ATTEMPTS=0":                          "SENDONCE_ATTEMPTS must be a whole number from 1 to 20",
		"SENDONCE_CONCURRENCY=10001":                   "from 1 to 10000",
		"SENDONCE_ATTEMPT_TIMEOUT=2":                   "SENDONCE_ATTEMPT_TIMEOUT needs a unit",
		"SENDONCE_ATTEMPT_TIMEOUT=1h":                  "at most 10m",
		"SENDONCE_SETTLE=999ms":                        "SENDONCE_SETTLE must be at least 1s",
		"SENDONCE_SETTLE=-1m":                          "at least 1s",
		"SENDONCE_SETTLE=1 5m":                         "must be a duration",
		"SENDONCE_RETAIN=1M":                           "must be a duration",
		"SENDONCE_RETAIN=213504d":                      "at most 36500d",
		"SENDONCE_RATE=NaN":                            "SENDONCE_RATE must be a number",
		"SENDONCE_RATE=-1":                             "SENDONCE_RATE must be a number",
		"SENDONCE_POLL_ONLY=maybe":                     "true or false",
		"SENDONCE_LOG_LEVEL=fatal":                     "debug, info, warn or error",
		"SENDONCE_GATEWAY=pigeon":                      "twilio or bird",
		"SENDONCE_QUIET_HOURS=8:00-08:00":              "SENDONCE_QUIET_HOURS must start and end at different times",
		"SENDONCE_TIME_ZONE=+02:00":                    "SENDONCE_TIME_ZONE must be an IANA",
		"SENDONCE_COUNTRIES=US,USA,ZZ":                 "SENDONCE_COUNTRIES is wrong at entry 2, entry 3",
		"SENDONCE_COUNTRIES=,":                         "only separators",
		"SENDONCE_ONLY_TO= , ;":                        "only separators",
		"SENDONCE_ONLY_TO=202 555 0142":                "with + and its country code",
		"SENDONCE_PUBLIC_URL=example.com":              "starts with https://",
		"SENDONCE_PUBLIC_URL=https://example.com?a":    "no user, query or fragment",
		`SENDONCE_API_TOKEN="abc"`:                     "wrapped in quotes",
		"SENDONCE_WEBHOOK_URL=https://example.com":     "SENDONCE_WEBHOOK_SECRET is required",
		"SENDONCE_WEBHOOK_SECRET=whsec_":               "then base64",
		"SENDONCE_WEBHOOK_SECRET=a2V5,*":               "has a second secret",
		"SENDONCE_WEBHOOK_SECRET=a2V5,a2V5,a2V5":       "more than two",
		"SENDONCE_WEBHOOK_SECRET=,":                    "only commas",
		"SENDONCE_ONLY_TO=qa@":                         "wrong at entry 1",
		"SENDONCE_EMAIL_FROM=Acme":                     "must be one email address",
		"SENDONCE_EMAIL_FROM=a@a.example, b@a.example": "must be one email address",
		"SENDONCE_SMTP_URL=mail.example:587":           "must be like smtp://",
		"SENDONCE_SMTP_URL=smtp://u:p/w@mail.example":  "percent-encoded",
		"SENDONCE_SMTP_URL=smtp://u:1/w@mail.example":  "percent-encode any /",
		"SENDONCE_SMTP_URL=smtp://mail.example?tls=no": "takes no options",
		"SENDONCE_SMTP_URL=smtp://u@mail.example":      "both a user and a password",
		"SENDONCE_SMTP_URL=smtp://mail.example":        "SENDONCE_EMAIL_FROM is required",
		"SENDONCE_WEBHOOK_EVENTS=notices":              "must be any of notice, reply and outbox",
		"SENDONCE_WEBHOOK_EVENTS=,":                    "must be any of notice, reply and outbox",
		"SENDONCE_AUTO_RESENDS=4":                      "from 0 to 3",
		"SENDONCE_CANARY_TO=202 555 0199":              "with + and its country code",
		"SENDONCE_CANARY_TO=,":                         "list the numbers",
		"TWILIO_ACCOUNT_SID=SK1":                       "TWILIO_ACCOUNT_SID must start with AC",
		"TWILIO_AUTH_TOKEN=<token>":                    "only letters and digits",
		"TWILIO_AUTH_TOKEN=":                           "TWILIO_AUTH_TOKEN is required",
		"TWILIO_API_KEY=SK1":                           "TWILIO_API_SECRET is required",
		"TWILIO_API_SECRET=s":                          "TWILIO_API_KEY is required",
		"TWILIO_FROM=":                                 "TWILIO_FROM is required",
		"TWILIO_FROM=2025550100":                       "with + and its country code",
		"TWILIO_FROM=A Very Long Name":                 "up to 11",

		"DATABASE_URL=postgres://127.0.0.1/shop?sslmode=verify-full&sslrootcert=/no/such/file":              "no such file",
		"SENDONCE_ADMIN_PASSWORD=a|SENDONCE_SUPPORT_PASSWORD=a":                                             "differ from SENDONCE_ADMIN_PASSWORD",
		"SENDONCE_API_TOKEN=a|SENDONCE_SUPPORT_PASSWORD=a":                                                  "differ from SENDONCE_API_TOKEN",
		"SENDONCE_GATEWAY=bird|BIRD_FROM=Shop":                                                              "BIRD_API_KEY is required",
		"SENDONCE_GATEWAY=bird|BIRD_API_KEY=bk_eu1_a":                                                       "BIRD_FROM is required",
		"SENDONCE_GATEWAY=bird|BIRD_FROM=Shop|BIRD_API_KEY=a":                                               "bk_<region>_<token>",
		"TWILIO_AUTH_TOKEN=|TWILIO_API_KEY=SK1|TWILIO_API_SECRET=s|SENDONCE_PUBLIC_URL=https://example.com": "signs callbacks",
	} {
		_, err := load(strings.Split(environ, "|")...)
		require.ErrorContains(t, err, want, environ)
		require.Equal(t, 1, strings.Count(err.Error(), "\n"), err)
	}
}

func TestOnlyWhatIsNeededIsRequired(t *testing.T) {
	t.Parallel()
	_, err := config.Load(least[:1], config.NeedDatabase)
	require.NoError(t, err)
	_, err = config.Load(least[1:], config.NeedGateway)
	require.NoError(t, err)
}

func TestUnknown(t *testing.T) {
	t.Parallel()
	require.Equal(t, []string{"SENDONCE_ATEMPTS", "SENDONCE_ONLYTO", "sendonce_rate"},
		config.Unknown([]string{"SENDONCE_ONLYTO=a", "HOME=/", "sendonce_rate=1", "SENDONCE_RATE=1", "SENDONCE_ATEMPTS=2"}))
}
