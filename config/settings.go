package config

import (
	"time"

	"github.com/sendonce/sendonce/internal/policy"
)

// off is the default of a setting that may also be turned off with that word.
const off = "off"

// setting is the one definition from which a value is read and docs/settings.md is written.
type setting struct {
	name     string
	fallback string
	secret   bool
	read     func(value string) error
	meaning  string
	harm     string // Of too much or too little, or of the wrong choice.
}

type section struct {
	title    string
	gateway  string // If set, mistakes count only when this gateway is chosen.
	settings []setting
}

// parser reads a value. Its error follows the setting's name, and never repeats the value.
type parser[T any] func(value string) (T, error)

func into[T any](field *T, parse parser[T]) func(string) error {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

func (c *Config) sections() []section {
	return []section{
		{title: "Database", settings: c.database()},
		{title: "Listener and log", settings: c.listener()},
		{title: "Sending", settings: c.sending()},
		{title: "Twilio", gateway: "twilio", settings: c.Twilio.settings()},
		{title: "Bird", gateway: "bird", settings: c.Bird.settings()},
		{title: "Templates and Shopify", settings: []setting{c.templates(), c.shopify()}},
		{title: "Email", settings: c.email()},
		{title: "Who is texted, and when", settings: c.limits()},
		{title: "Outcomes and paging", settings: c.outcomes()},
	}
}

func (c *Config) database() []setting {
	return []setting{{
		name: "DATABASE_URL", secret: true, read: into(&c.DatabaseURL, postgresURL),
		meaning: "The Postgres that holds the ledger, in the schema `sendonce`. Required. `serve` refuses a schema that needs `migrate`, and accepts a newer one.",
		harm:    "A database that forgets commits, as after failover to an asynchronous replica, can lose a notice or text twice.",
	}, {
		name: "SENDONCE_POLL_ONLY", fallback: "false", read: into(&c.PollOnly, boolean),
		meaning: "Poll for jobs and never `LISTEN`. Set it behind a transaction pooler such as PgBouncer.",
		harm:    "When on, a new notice waits for the next poll.",
	}, {
		name: "SENDONCE_OUTBOX_URL", fallback: off, secret: true, read: into(&c.OutboxURL, postgresURL),
		meaning: "The Postgres that holds the table `sendonce_outbox`.",
		harm:    "When off, rows in that table are neither sent nor counted.",
	}}
}

func (c *Config) listener() []setting {
	return []setting{{
		name: "SENDONCE_ADDR", fallback: "127.0.0.1:8080", read: into(&c.Addr, listenAddress),
		meaning: "Where `serve` listens. If this is unset and `PORT` is set, it is `:$PORT`.",
		harm:    "Loopback cannot be reached from outside a container. The listener speaks plain HTTP, so put TLS in front of any other address.",
	}, {
		name: "SENDONCE_API_TOKEN", fallback: off, secret: true, read: into(&c.APIToken, oneLine),
		meaning: "A bearer token for `/v1` that may do everything. When off, only the file's [named tokens](config-file.md#tokens) get in.",
		harm:    "Whoever guesses it can send texts. Make it long and random.",
	}, {
		name: "SENDONCE_ADMIN_PASSWORD", fallback: off, secret: true, read: into(&c.AdminPassword, oneLine),
		meaning: "The password of `admin`, for the console and River UI. When off, `admin` cannot sign in.",
		harm:    "Whoever guesses it can read, cancel and resend notices.",
	}, {
		name: "SENDONCE_SUPPORT_PASSWORD", fallback: off, secret: true, read: into(&c.SupportPassword, oneLine),
		meaning: "The password of the read-only `support`. It must differ from the admin password and the API token.",
		harm:    "Whoever guesses it can read customers' notices.",
	}, {
		name: "SENDONCE_METRICS_TOKEN", fallback: off, secret: true, read: into(&c.MetricsToken, oneLine),
		meaning: "The bearer token for `/metrics`. When off, `/metrics` is open.",
		harm:    "Open metrics hold nothing personal, but show how much you send.",
	}, {
		name: "SENDONCE_PUBLIC_URL", fallback: off, read: into(&c.PublicURL, baseURL),
		meaning: "Where the gateway reaches this service, such as `https://sms.example.com`. With Twilio it needs `TWILIO_AUTH_TOKEN`.",
		harm:    "When off or wrong, no callback arrives, and outcomes wait for lookups.",
	}, {
		name: "SENDONCE_LOG_LEVEL", fallback: "info", read: into(&c.LogLevel, logLevel),
		meaning: "`debug`, `info`, `warn` or `error`.",
		harm:    "`debug` is bulky; `error` hides warnings.",
	}}
}

func (c *Config) sending() []setting {
	return []setting{{
		name: "SENDONCE_CONFIG", fallback: off, read: into(&c.File, oneLine),
		meaning: "The path of a [YAML file](config-file.md) of routes, brands, tokens and users. If it has routes, the gateway settings below are optional.",
		harm:    "A replica whose file lacks a brand sends none of that brand's notices.",
	}, {
		name: "SENDONCE_GATEWAY", fallback: "twilio", read: into(&c.Gateway, gatewayName),
		meaning: "`twilio` or `bird`.",
		harm:    "Only the gateway and account that took a post can look it up. Switch when no notice is in doubt.",
	}, {
		name: "SENDONCE_ATTEMPTS", fallback: "3", read: into(&c.Attempts, whole(1, 20)),
		meaning: "Attempts before a notice in doubt becomes `unconfirmed`, from 1 to 20. On Twilio, an attempt after doubt only looks for the receipt.",
		harm:    "Too few leave every lost reply to the reconciler. Too many add load to a gateway in trouble.",
	}, {
		name: "SENDONCE_ATTEMPT_TIMEOUT", fallback: "2s", read: into(&c.AttemptTimeout, duration(time.Millisecond, 10*time.Minute)),
		meaning: "How long one attempt may take, from `1ms` to `10m`.",
		harm:    "Too short puts healthy sends in doubt. Too long lets a hung gateway hold every slot.",
	}, {
		name: "SENDONCE_CONCURRENCY", fallback: "100", read: into(&c.Concurrency, whole(1, 10000)),
		meaning: "Sends in flight in each process, from 1 to 10000.",
		harm:    "Too few drain a backlog slowly. Too many get throttled, and leave more in doubt after a crash.",
	}, {
		name: "SENDONCE_RATE", fallback: off, read: into(&c.Rate, rate),
		meaning: "Sends a second in each process, such as `10` or `0.5`. `0` is off.",
		harm:    "Too low lets notices expire. Too high moves the backlog to the gateway's queue, where you cannot cancel it.",
	}, {
		name: "SENDONCE_RECONCILE_EVERY", fallback: "15s", read: into(&c.ReconcileEvery, duration(time.Second, day)),
		meaning: "How often the reconciler and the pager run, from `1s` to `1d`.",
		harm:    "Too short spends lookups at the gateway. Too long delays answers and pages.",
	}, {
		name: "SENDONCE_SETTLE", fallback: "30m", read: into(&c.Settle, duration(time.Second, longest)),
		meaning: "How long after its last post a notice may be closed as `absent`. At least `1s`.",
		harm:    "Under a few minutes, a slow message can be called `absent` and still arrive: keep such values for tests. Too long keeps notices `unconfirmed`.",
	}, {
		name: "SENDONCE_AUTO_RESENDS", fallback: "0", read: into(&c.AutoResends, whole(0, 3)),
		meaning: "Automatic resends of one customer's notice, from 0 to 3. They follow a notice that the reconciler proved `absent`, or that the gateway took and then dropped for our own fault, such as a full queue.",
		harm:    "At 0, those customers wait for a person. Above 0, a gateway log that hides a sent message can cause a second text: see [Guarantees](guarantees.md).",
	}, {
		name: "SENDONCE_CANARY_TO", fallback: off, read: into(&c.CanaryTo, canaryNumbers),
		meaning: "Numbers that the shop owns, such as `+12025550199`. One is texted when a notice in doubt has no later message to serve as its control. Add one in Mexico, Argentina or Brazil if you text there.",
		harm:    "When off, the last order of the day stays `unconfirmed` until the next text. Each canary is a real, billed text.",
	}}
}

func (c *Config) templates() setting {
	return setting{
		name: "SENDONCE_TEMPLATES", fallback: off, read: into(&c.Templates, oneLine),
		meaning: "The path of a folder of [templates](templates.md), from which a notice with a `template` gets its text.",
		harm:    "A notice whose template is not there waits as `pending`/`unconfigured`, and pages.",
	}
}

func (c *Config) limits() []setting {
	return []setting{{
		name: "SENDONCE_EXPIRE_AFTER", fallback: "48h", read: into(&c.ExpireAfter, duration(time.Second, longest)),
		meaning: "When an unsent notice with no `expires_at` expires, counted from `occurred_at`, else arrival, or from `send_after` if that is later. At least `1s`.",
		harm:    "Shorter than an outage or the quiet hours, it drops notices. Too long announces parcels that have arrived.",
	}, {
		name: "SENDONCE_QUIET_HOURS", fallback: off, read: into(&c.QuietHours, quietHours),
		meaning: "When nothing is sent, on the recipient's clock, such as `21:00-08:00`. The start is quiet and the end is not.",
		harm:    "When off, a backlog can wake people at night. A wide span makes a burst when it ends.",
	}, {
		name: "SENDONCE_TIME_ZONE", fallback: policy.AutoZone, read: into(&c.TimeZone, timeZone),
		meaning: "The zone for notices that have no `time_zone`. `auto` reads it [from the number](quiet-hours.md), and takes UTC if the number does not tell. An IANA zone, such as `America/New_York`, is used for every number.",
		harm:    "The wrong zone puts quiet hours in the customer's day. With `auto`, a number that may be in several zones waits for day in all of them.",
	}, {
		name: "SENDONCE_COUNTRIES", fallback: off, read: into(&c.Countries, countries),
		meaning: "The only countries that are texted, such as `US,CA`. It goes by region and not by calling code: Jamaica and Puerto Rico are not `US`.",
		harm:    "Customers elsewhere end `not_sent`/`blocked`. When off, a false order can text a costly destination.",
	}, {
		name: "SENDONCE_ONLY_TO", fallback: off, read: into(&c.OnlyTo, recipients),
		meaning: "The only numbers that are texted and the only addresses that are mailed, for staging, such as `+12025550142,qa@acme.example`. With numbers alone nobody is mailed, and with addresses alone nobody is texted. The numbers must pass `SENDONCE_COUNTRIES` too.",
		harm:    "In production it blocks every customer. When off, a staging copy can text real ones.",
	}, {
		name: "SENDONCE_RETAIN", fallback: "720h", read: into(&c.Retain, duration(time.Second, longest)),
		meaning: "How long a closed notice keeps its number, address, text and data, and how long a reply is kept. A notice's id and outcome stay for good. At least `1s`.",
		harm:    "Too short leaves nothing to resend, to search by number, or to use as a control lookup. Too long keeps personal data.",
	}}
}

func (c *Config) outcomes() []setting {
	return []setting{{
		name: "SENDONCE_WEBHOOK_URL", fallback: off, read: into(&c.WebhookURL, httpURL),
		meaning: "Where outcomes are posted. It needs `SENDONCE_WEBHOOK_SECRET`.",
		harm:    "When off, the order service must ask for outcomes.",
	}, {
		name: "SENDONCE_WEBHOOK_SECRET", secret: true, read: c.readWebhookSecrets,
		meaning: "The Standard Webhooks signing key. Make one with `echo whsec_$(openssl rand -base64 32)`. Two, with a comma between, sign together during a rotation.",
		harm:    "Whoever has it can forge outcomes. One of under 24 bytes works, with a warning.",
	}, {
		name: "SENDONCE_WEBHOOK_EVENTS", fallback: "notice", read: into(&c.WebhookEvents, webhookEvents),
		meaning: "Which [webhooks](webhooks.md) are posted: any of `notice` for outcomes, `reply` for what customers answer, and `outbox` for refused outbox rows.",
		harm:    "Without `notice`, no outcome is posted.",
	}, {
		name: "SENDONCE_PAGE_COUNT", fallback: "25", read: into(&c.PageCount, whole(1, 1_000_000_000)),
		meaning: "Page when this many notices have been `unconfirmed` for five minutes.",
		harm:    "Too low pages for what would mend by itself. Too high misses an outage at a small shop.",
	}, {
		name: "SENDONCE_PAGE_AGE", fallback: "45m", read: into(&c.PageAge, duration(time.Second, longest)),
		meaning: "Page when one notice has been `unconfirmed` for this long. At least `1s`.",
		harm:    "Below `SENDONCE_SETTLE`, every vanished request pages. Too long leaves a customer untold.",
	}, {
		name: "SENDONCE_PAGE_WARNINGS", fallback: "false", read: into(&c.PageWarnings, boolean),
		meaning: "The built-in pager sends warnings too, at the severity `warning`.",
		harm:    "Unless the PagerDuty service sets urgency by severity, a warning wakes someone.",
	}, {
		name: "PAGERDUTY_ROUTING_KEY", fallback: off, secret: true, read: into(&c.PagerDutyRoutingKey, oneLine),
		meaning: "The integration key of a PagerDuty Events API v2 service.",
		harm:    "When off, nobody is paged unless you alert on `/metrics`.",
	}, {
		name: "PAGERDUTY_EVENTS_URL", fallback: "https://events.pagerduty.com/v2/enqueue", read: into(&c.PagerDutyEventsURL, httpURL),
		meaning: "Where pages are posted.",
		harm:    "The routing key is sent there.",
	}}
}
