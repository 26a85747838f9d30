package config

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/policy"
)

// off is the default of a setting that may also be turned off with that word.
const off = "off"

// setting is the one definition from which a value is read and docs/reference/settings.md is written.
type setting struct {
	name     string
	fallback string
	secret   bool
	read     func(value string) error
	meaning  string
	advice   string // How to choose, or the harm of a wrong choice, where that is not plain. It shares a table's cell with the meaning.
}

type section struct {
	title    string
	gateway  string // If set, mistakes count only when this gateway is chosen.
	settings []setting
}

// parser reads a value. Its error is printed after the setting's name, and never quotes the value.
type parser[T any] func(value string) (T, error)

func into[T any](field *T, parse parser[T]) func(string) error {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

func (c *Config) sections() []section {
	return slices.Concat([]section{
		{title: "Database", settings: c.database()},
		{title: "Access and logging", settings: c.listener()},
		{title: "Single sign-on", settings: c.signOn()},
		{title: "Sending", settings: append(c.sending(), c.dailyLimit())},
	}, c.gatewaySections(), []section{
		{title: "Templates and Shopify", settings: []setting{c.templates(), c.shopify()}},
		{title: "Email", settings: c.email()},
		{title: "Who is texted, and when", settings: c.limits()},
		{title: "Outcomes and paging", settings: c.outcomes()},
	})
}

func (c *Config) database() []setting {
	return []setting{{
		name: "DATABASE_URL", secret: true, read: into(&c.DatabaseURL, postgresURL),
		meaning: "[The Postgres database](../operate/database.md). Required.",
	}, {
		name: "SENDONCE_POLL_ONLY", fallback: "false", read: into(&c.PollOnly, boolean),
		meaning: "Poll for new work, and never use `LISTEN`, as [behind a pooler](../operate/database.md#connections-and-poolers).",
	}, {
		name: "SENDONCE_OUTBOX_URL", fallback: off, secret: true, read: into(&c.OutboxURL, postgresURL),
		meaning: "The database that holds [the outbox](../integrate/offering.md#outbox).",
		advice:  "While this is off, its rows are neither sent nor counted.",
	}}
}

func (c *Config) listener() []setting {
	return []setting{{
		name: "SENDONCE_ADDR", fallback: "127.0.0.1:8080", read: into(&c.Addr, listenAddress),
		meaning: "Where `serve` listens, in plain HTTP.",
		advice:  "If only `PORT` is set, it is `:$PORT`. The default cannot be reached from outside a container.",
	}, {
		name: "SENDONCE_API_TOKEN", fallback: off, secret: true, read: into(&c.APIToken, oneLine),
		meaning: "A bearer token that may do everything in [the API](http.md).",
		advice:  "Make it long and random.",
	}, {
		name: "SENDONCE_ADMIN_PASSWORD", fallback: off, secret: true, read: into(&c.AdminPassword, oneLine),
		meaning: "The password of the console's user `admin`.",
	}, {
		name: "SENDONCE_SUPPORT_PASSWORD", fallback: off, secret: true, read: into(&c.SupportPassword, oneLine),
		meaning: "The password of `support`, who can only read.",
		advice:  "It must differ from the two above.",
	}, {
		name: "SENDONCE_METRICS_TOKEN", fallback: off, secret: true, read: into(&c.MetricsToken, oneLine),
		meaning: "The bearer token for [`/metrics`](../operate/monitoring.md#who-may-scrape), which shows your brands and what they spend.",
	}, {
		name: "SENDONCE_PUBLIC_URL", fallback: off, read: into(&c.PublicURL, baseURL),
		meaning: "Where the gateway reaches this service, such as `https://sms.example.com`.",
		advice:  "If it is off or wrong, outcomes and replies come later, from the gateway's log.",
	}, {
		name: "SENDONCE_LOG_LEVEL", fallback: "info", read: into(&c.LogLevel, logLevel),
		meaning: "`debug`, `info`, `warn` or `error`.",
	}}
}

func (c *Config) sending() []setting {
	return []setting{{
		name: "SENDONCE_CONFIG", fallback: off, read: into(&c.File, oneLine),
		meaning: "The path of [the configuration file](config-file.md).",
		advice:  "Give every replica the same one.",
	}, {
		name: "SENDONCE_GATEWAY", fallback: providers[0].Name, read: into(&c.Gateway, gatewayName),
		meaning: "The provider that sends the texts: " + gatewayChoice("`") + ".",
		advice:  "Read [Gateways](gateways.md) before you switch.",
	}, {
		name: "SENDONCE_ATTEMPTS", fallback: "3", read: into(&c.Attempts, whole(1, 20)),
		meaning: "How many attempts an unanswered text gets before it is `unconfirmed`, from 1 to 20.",
		advice:  "On Twilio, the later ones only search the log. More add load to a gateway in trouble.",
	}, {
		name: "SENDONCE_ATTEMPT_TIMEOUT", fallback: "2s", read: into(&c.AttemptTimeout, duration(time.Millisecond, 10*time.Minute)),
		meaning: "How long one attempt may take, from `1ms` to `10m`.",
		advice:  "[Raise it](../internals/sending-pace.md#choosing-the-attempt-timeout) if your gateway often takes nearly that long.",
	}, {
		name: "SENDONCE_CONCURRENCY", fallback: "100", read: into(&c.Concurrency, whole(1, 10000)),
		meaning: "How many texts each process sends at once on each route, from 1 to 10000.",
		advice:  "It is also how many a crash or an outage can leave unconfirmed.",
	}, {
		name: "SENDONCE_RATE", fallback: off, read: into(&c.Rate, rate),
		meaning: "The most texts a second that each process sends on each route, such as `10` or `0.5`.",
		advice:  "`0` is `off`. If it is too low, notices expire. If it is too high, the backlog moves to the gateway, where you cannot cancel it.",
	}, {
		name: "SENDONCE_RECONCILE_EVERY", fallback: "15s", read: into(&c.ReconcileEvery, duration(time.Second, day)),
		meaning: "How often the background checks and the pager run, from `1s` to `1d`.",
		advice:  "A short interval makes more requests, and a long one delays answers and pages.",
	}, {
		name: "SENDONCE_SETTLE", fallback: "30m", read: into(&c.Settle, duration(time.Second, longest)),
		meaning: "How long a text may take to appear in the gateway's log. At least `1s`.",
		advice:  "Only then can it be called `absent`. With under a few minutes, a slow text could be called that and still arrive.",
	}, {
		name: "SENDONCE_AUTO_RESENDS", fallback: "0", read: into(&c.AutoResends, whole(0, 3)),
		meaning: "How many times sendonce may resend a text that is proved unsent, from 0 to 3.",
		advice:  "At 0, those customers wait for a person. Above 0, a log that hides a text can [cause a second one](../internals/guarantees.md#automatic-resends).",
	}, {
		name: "SENDONCE_CUSTOMER_LIMIT", fallback: "20", read: into(&c.CustomerLimit, customerLimit),
		meaning: "[The most messages](../integrate/customers.md#limits) that a brand sends one phone or address in 24 hours, or `off`.",
	}, {
		name: "SENDONCE_SAME_TEXT_LIMIT", fallback: "3", read: into(&c.SameTextLimit, customerLimit),
		meaning: "The most of those that may have the very same text, or `off`.",
	}, {
		name: "SENDONCE_CANARY_TO", fallback: off, read: into(&c.CanaryTo, canaryNumbers),
		meaning: "Numbers of your own, which get [a test text](../internals/guarantees.md#the-canary) when sendonce must check that the gateway's log is current.",
		advice:  "Add one in Mexico, Argentina or Brazil if you text there.",
	}}
}

func (c *Config) templates() setting {
	return setting{
		name: "SENDONCE_TEMPLATES", fallback: off, read: into(&c.Templates, oneLine),
		meaning: "The path of a folder of [templates](../integrate/templates.md).",
	}
}

func (c *Config) limits() []setting {
	return []setting{{
		name: "SENDONCE_EXPIRE_AFTER", fallback: "48h", read: into(&c.ExpireAfter, duration(time.Second, longest)),
		meaning: "How long a notice with no `expires_at` may wait before it expires unsent. At least `1s`.",
		advice:  "A time shorter than an outage drops notices, and a very long one announces parcels that have arrived.",
	}, {
		name: "SENDONCE_QUIET_HOURS", fallback: off, read: into(&c.QuietHours, quietHours),
		meaning: "The [hours in which nobody is texted](../integrate/customers.md#quiet-hours), on the customer's clock, such as `21:00-08:00`.",
		advice:  "Without them, a backlog can wake people.",
	}, {
		name: "SENDONCE_TIME_ZONE", fallback: policy.AutoZone, read: into(&c.TimeZone, timeZone),
		meaning: "The IANA zone of every notice that has no `time_zone`.",
		advice:  "`auto` reads it from the phone number.",
	}, {
		name: "SENDONCE_COUNTRIES", fallback: off, read: into(&c.Countries, countries),
		meaning: "The only countries that are texted, such as `US,CA`.",
		advice:  "Jamaica and Puerto Rico are not `US`. Without it, a false order can make you text a costly destination.",
	}, {
		name: "SENDONCE_ONLY_TO", fallback: off, read: into(&c.OnlyTo, recipients),
		meaning: "The only numbers and addresses that get anything, such as `+12025550142,qa@acme.example`.",
		advice:  "Set it on staging, never in production. The numbers must also pass `SENDONCE_COUNTRIES`.",
	}, {
		name: "SENDONCE_STOP_WORDS", fallback: off, read: into(&c.StopWords, phrases),
		meaning: "More words or phrases that [opt out](../integrate/replies.md#what-counts-as-stop-and-start) as a whole reply.",
		advice:  "Avoid any that customers use for other things.",
	}, {
		name: "SENDONCE_RETAIN", fallback: "720h", read: into(&c.Retain, duration(time.Second, longest)),
		meaning: "How long replies, and a closed notice's personal data, are kept. At least `1s`.",
		advice:  "An erased notice cannot be resent, be found by its number, or help to prove another `absent`.",
	}}
}

func (c *Config) outcomes() []setting {
	return []setting{{
		name: "SENDONCE_WEBHOOK_URL", fallback: off, read: into(&c.WebhookURL, httpURL),
		meaning: "Where [outcomes are posted](../integrate/webhooks.md).",
		advice:  "It needs the secret below.",
	}, {
		name: "SENDONCE_WEBHOOK_SECRET", secret: true, read: c.readWebhookSecrets,
		meaning: "The key that signs those posts, or two while you change it.",
		advice:  "One of under 24 bytes could be guessed, and warns.",
	}, {
		name: "SENDONCE_WEBHOOK_EVENTS", fallback: "notice", read: into(&c.WebhookEvents, webhookEvents),
		meaning: "Which events are posted: any of `notice`, `reply` and `outbox`.",
	}, {
		name: "SENDONCE_PAGE_COUNT", fallback: "25", read: into(&c.PageCount, whole(1, 1_000_000_000)),
		meaning: "Page when this many texts are stuck as `unconfirmed`, or this many customers were missed.",
		advice:  "A high count misses an outage at a small shop.",
	}, {
		name: "SENDONCE_PAGE_AGE", fallback: "45m", read: into(&c.PageAge, duration(time.Second, longest)),
		meaning: "Page when one notice has been `unconfirmed` for this long. At least `1s`.",
		advice:  "Keep it above `SENDONCE_SETTLE`, or every lost request pages someone.",
	}, {
		name: "SENDONCE_PAGE_WARNINGS", fallback: "false", read: into(&c.PageWarnings, boolean),
		meaning: "Send warnings to PagerDuty too, at the severity `warning`.",
		advice:  "Have PagerDuty set urgency by severity, or they will wake someone.",
	}, {
		name: "PAGERDUTY_ROUTING_KEY", fallback: off, secret: true, read: into(&c.PagerDutyRoutingKey, oneLine),
		meaning: "The integration key for [the built-in pager](../operate/monitoring.md#with-the-built-in-pager).",
		advice:  "Without it or Prometheus, nobody is paged.",
	}, {
		name: "PAGERDUTY_EVENTS_URL", fallback: "https://events.pagerduty.com/v2/enqueue", read: into(&c.PagerDutyEventsURL, httpURL),
		meaning: "Where pages are posted, with that key.",
	}}
}
