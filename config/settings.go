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
	meaning  string // Short enough for a table's cell.
	advice   string // How to choose, and the harm of a wrong choice.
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
		meaning: "The Postgres database in which sendonce keeps everything. Required.",
		advice:  "sendonce uses only the schema `sendonce`. `serve` refuses a schema that is older or newer than its own. After a restart or a restore of the database, sending waits for [a catch-up](../operate/restore.md).",
	}, {
		name: "SENDONCE_POLL_ONLY", fallback: "false", read: into(&c.PollOnly, boolean),
		meaning: "Look for new work on a timer, and never use Postgres's `LISTEN`.",
		advice:  "Turn it on behind [a transaction pooler](../start/production.md#poolers) such as PgBouncer. A new notice then waits for the next poll.",
	}, {
		name: "SENDONCE_OUTBOX_URL", fallback: off, secret: true, read: into(&c.OutboxURL, postgresURL),
		meaning: "The Postgres database that holds the table `sendonce_outbox`.",
		advice:  "Your order service can [offer notices](../integrate/offering.md) by inserting rows there. While this is off, those rows are neither sent nor counted.",
	}}
}

func (c *Config) listener() []setting {
	return []setting{{
		name: "SENDONCE_ADDR", fallback: "127.0.0.1:8080", read: into(&c.Addr, listenAddress),
		meaning: "The address on which `serve` listens.",
		advice:  "If this is unset and `PORT` is set, it is `:$PORT`. The default cannot be reached from outside a container. sendonce speaks plain HTTP, so put a proxy with TLS in front of any other address.",
	}, {
		name: "SENDONCE_API_TOKEN", fallback: off, secret: true, read: into(&c.APIToken, oneLine),
		meaning: "A bearer token that may do everything in the HTTP API.",
		advice:  "Whoever guesses it can send texts, so make it long and random. While it is off, only [named tokens](config-file.md#tokens) get in.",
	}, {
		name: "SENDONCE_ADMIN_PASSWORD", fallback: off, secret: true, read: into(&c.AdminPassword, oneLine),
		meaning: "The password of the user `admin`, for the console and River UI.",
		advice:  "Whoever guesses it can read, cancel and resend notices. While it is off, `admin` cannot sign in.",
	}, {
		name: "SENDONCE_SUPPORT_PASSWORD", fallback: off, secret: true, read: into(&c.SupportPassword, oneLine),
		meaning: "The password of the user `support`, who can only read.",
		advice:  "It must differ from the admin password and the API token. Whoever guesses it can read customers' notices.",
	}, {
		name: "SENDONCE_METRICS_TOKEN", fallback: off, secret: true, read: into(&c.MetricsToken, oneLine),
		meaning: "The bearer token for `/metrics`.",
		advice:  "While it is off, `/metrics` answers only [a private address that came through no proxy](../operate/monitoring.md#who-may-scrape). The metrics hold nothing personal, but they show your brands and what they spend.",
	}, {
		name: "SENDONCE_PUBLIC_URL", fallback: off, read: into(&c.PublicURL, baseURL),
		meaning: "Where the gateway reaches this service, such as `https://sms.example.com`.",
		advice:  "Twilio posts the status of each text there, signed with `TWILIO_AUTH_TOKEN`, so set that too. If this is off or wrong, outcomes come later, because sendonce must read them from the gateway's log.",
	}, {
		name: "SENDONCE_LOG_LEVEL", fallback: "info", read: into(&c.LogLevel, logLevel),
		meaning: "`debug`, `info`, `warn` or `error`.",
		advice:  "`debug` writes a great deal, and `error` hides warnings.",
	}}
}

func (c *Config) sending() []setting {
	return []setting{{
		name: "SENDONCE_CONFIG", fallback: off, read: into(&c.File, oneLine),
		meaning: "The path of [a YAML file](config-file.md) of routes, brands, tokens and users.",
		advice:  "If the file has routes, the gateways' settings below are optional. Give every replica the same file: one whose file lacks a brand leaves that brand's notices to the others.",
	}, {
		name: "SENDONCE_GATEWAY", fallback: providers[0].Name, read: into(&c.Gateway, gatewayName),
		meaning: "The provider that sends the texts: " + gatewayChoice("`") + ".",
		advice:  "Only the gateway and account that took a request can say what became of it. So switch when no notice is in doubt.",
	}, {
		name: "SENDONCE_ATTEMPTS", fallback: "3", read: into(&c.Attempts, whole(1, 20)),
		meaning: "How many attempts a notice in doubt gets before it is `unconfirmed`, from 1 to 20.",
		advice:  "On Twilio, the attempts after an unanswered one only search the log, and send nothing. With too few, every lost answer waits for the reconciler. Too many add load to a gateway that is already in trouble.",
	}, {
		name: "SENDONCE_ATTEMPT_TIMEOUT", fallback: "2s", read: into(&c.AttemptTimeout, duration(time.Millisecond, 10*time.Minute)),
		meaning: "How long one attempt may take, from `1ms` to `10m`.",
		advice:  "If it is too short, healthy sends end up in doubt. If it is too long, a gateway that hangs keeps all other texts waiting.",
	}, {
		name: "SENDONCE_CONCURRENCY", fallback: "100", read: into(&c.Concurrency, whole(1, 10000)),
		meaning: "How many texts each process sends at the same time on each route, from 1 to 10000.",
		advice:  "With too few, a backlog drains slowly. With too many, the gateway throttles you, and a crash leaves more notices in doubt.",
	}, {
		name: "SENDONCE_RATE", fallback: off, read: into(&c.Rate, rate),
		meaning: "The most texts a second that each process sends on each route, such as `10` or `0.5`.",
		advice:  "`0` is the same as `off`. If it is too low, notices expire while they wait. If it is too high, the backlog moves to the gateway's queue, where you cannot cancel it.",
	}, {
		name: "SENDONCE_RECONCILE_EVERY", fallback: "15s", read: into(&c.ReconcileEvery, duration(time.Second, day)),
		meaning: "How often the reconciler and the built-in pager run, from `1s` to `1d`.",
		advice:  "A short interval makes more requests to the gateway. A long one delays answers and pages.",
	}, {
		name: "SENDONCE_SETTLE", fallback: "30m", read: into(&c.Settle, duration(time.Second, longest)),
		meaning: "How long a text may take to appear in the gateway's log. At least `1s`.",
		advice:  "Only after this *settle time* can a notice in doubt be closed as `absent`, which means that no text was sent. Keep values under a few minutes for tests, because a slow text could be called `absent` and still arrive. A long time keeps notices `unconfirmed` for longer.",
	}, {
		name: "SENDONCE_AUTO_RESENDS", fallback: "0", read: into(&c.AutoResends, whole(0, 3)),
		meaning: "How many times sendonce may resend one customer's notice by itself, from 0 to 3.",
		advice:  "It resends a notice that it has proved `absent`, or that the gateway took and then dropped for a fault on your side, such as a full queue. At 0, those customers wait for a person. Above 0, a gateway whose log hides a sent text can cause a second one: see [Guarantees](../internals/guarantees.md).",
	}, {
		name: "SENDONCE_CUSTOMER_LIMIT", fallback: "20", read: into(&c.CustomerLimit, customerLimit),
		meaning: "The most messages that a brand sends one phone or address in 24 hours, or `off`.",
		advice:  "The rest end `not_sent` as `too_many`. See [limits](../integrate/customers.md#limits).",
	}, {
		name: "SENDONCE_SAME_TEXT_LIMIT", fallback: "3", read: into(&c.SameTextLimit, customerLimit),
		meaning: "The most of those that may have the very same text, or `off`.",
		advice:  "Notices about different parcels never count as the same text.",
	}, {
		name: "SENDONCE_CANARY_TO", fallback: off, read: into(&c.CanaryTo, canaryNumbers),
		meaning: "One or more phone numbers that the shop owns, such as `+12025550199`.",
		advice:  "To trust that a text is missing from the gateway's log, sendonce must see a later one there. If there is none, it sends one to this number. That *canary* is a real text, and is billed. Without it, the day's last notice can stay `unconfirmed` until the next text goes out. Add a number in Mexico, Argentina or Brazil if you text there.",
	}}
}

func (c *Config) templates() setting {
	return setting{
		name: "SENDONCE_TEMPLATES", fallback: off, read: into(&c.Templates, oneLine),
		meaning: "The path of a folder of [templates](../integrate/templates.md).",
		advice:  "A notice whose template is not there waits as `pending`/`unconfigured`, and pages.",
	}
}

func (c *Config) limits() []setting {
	return []setting{{
		name: "SENDONCE_EXPIRE_AFTER", fallback: "48h", read: into(&c.ExpireAfter, duration(time.Second, longest)),
		meaning: "How long a notice with no `expires_at` may wait before it expires unsent. At least `1s`.",
		advice:  "It counts from the notice's `occurred_at`, or from its arrival if it has none. If `send_after` is later, it counts from that. A time shorter than an outage or the quiet hours drops notices. A very long one announces parcels that have already arrived.",
	}, {
		name: "SENDONCE_QUIET_HOURS", fallback: off, read: into(&c.QuietHours, quietHours),
		meaning: "The [hours in which nobody is texted](../integrate/quiet-hours.md), on the customer's clock, such as `21:00-08:00`.",
		advice:  "The start is quiet and the end is not. Without them, a backlog can wake people at night. A long span makes a burst of texts when it ends.",
	}, {
		name: "SENDONCE_TIME_ZONE", fallback: policy.AutoZone, read: into(&c.TimeZone, timeZone),
		meaning: "The customer's time zone, for a notice that has no `time_zone`.",
		advice:  "`auto` reads the zone from the phone number, and takes UTC if the number does not tell. A number that could be in several zones waits until it is day in all of them. An IANA zone, such as `America/New_York`, is used for every number, so it puts the quiet hours in the day of a customer who lives far away.",
	}, {
		name: "SENDONCE_COUNTRIES", fallback: off, read: into(&c.Countries, countries),
		meaning: "The only countries that are texted, such as `US,CA`.",
		advice:  "Customers elsewhere end `not_sent`/`blocked`. It goes by country and not by calling code, so Jamaica and Puerto Rico are not `US`. Without it, a false order can make you text a costly destination.",
	}, {
		name: "SENDONCE_ONLY_TO", fallback: off, read: into(&c.OnlyTo, recipients),
		meaning: "The only numbers and addresses that get anything, such as `+12025550142,qa@acme.example`.",
		advice:  "Set it on staging, so that a copy of your data cannot reach real customers. In production it would block them all. With only numbers nobody is mailed, and with only addresses nobody is texted. The numbers must also pass `SENDONCE_COUNTRIES`.",
	}, {
		name: "SENDONCE_STOP_WORDS", fallback: off, read: into(&c.StopWords, phrases),
		meaning: "More words or phrases with which a customer [opts out](../integrate/replies.md), with commas between.",
		advice:  "They add to the built-in ones. A word that customers also use for other things opts them out by mistake.",
	}, {
		name: "SENDONCE_RETAIN", fallback: "720h", read: into(&c.Retain, duration(time.Second, longest)),
		meaning: "How long personal data is kept after a notice has its outcome. At least `1s`.",
		advice:  "After that, the notice's number, address, text, data and metadata are erased. Replies are kept for the same time. The id and the outcome stay for good. An erased notice cannot be resent or found by its number, and no longer helps to prove another one `absent`.",
	}}
}

func (c *Config) outcomes() []setting {
	return []setting{{
		name: "SENDONCE_WEBHOOK_URL", fallback: off, read: into(&c.WebhookURL, httpURL),
		meaning: "The URL of yours to which [outcomes are posted](../integrate/webhooks.md).",
		advice:  "It needs `SENDONCE_WEBHOOK_SECRET`. Without it, your order service must ask for outcomes.",
	}, {
		name: "SENDONCE_WEBHOOK_SECRET", secret: true, read: c.readWebhookSecrets,
		meaning: "The key that signs those posts, as Standard Webhooks describes.",
		advice:  "Make one with `echo whsec_$(openssl rand -base64 32)`. While you change keys, give both with a comma between, and both sign. Whoever has a key can forge outcomes. One of under 24 bytes works, with a warning.",
	}, {
		name: "SENDONCE_WEBHOOK_EVENTS", fallback: "notice", read: into(&c.WebhookEvents, webhookEvents),
		meaning: "Which events are posted: any of `notice`, `reply` and `outbox`.",
		advice:  "`notice` is a notice's outcome, `reply` is a text from a customer, and `outbox` is an outbox row that was refused. If you leave out `notice`, no outcome is posted.",
	}, {
		name: "SENDONCE_PAGE_COUNT", fallback: "25", read: into(&c.PageCount, whole(1, 1_000_000_000)),
		meaning: "Page when this many notices have been `unconfirmed` for five minutes.",
		advice:  "A low count pages for what would mend by itself. A high one misses an outage at a small shop.",
	}, {
		name: "SENDONCE_PAGE_AGE", fallback: "45m", read: into(&c.PageAge, duration(time.Second, longest)),
		meaning: "Page when one notice has been `unconfirmed` for this long. At least `1s`.",
		advice:  "Keep it above `SENDONCE_SETTLE`, or every request that is lost on its way pages someone. A very long time leaves a customer untold.",
	}, {
		name: "SENDONCE_PAGE_WARNINGS", fallback: "false", read: into(&c.PageWarnings, boolean),
		meaning: "Send warnings to PagerDuty too, at the severity `warning`.",
		advice:  "Have the PagerDuty service set its urgency by severity, or a warning will wake someone.",
	}, {
		name: "PAGERDUTY_ROUTING_KEY", fallback: off, secret: true, read: into(&c.PagerDutyRoutingKey, oneLine),
		meaning: "The integration key of a PagerDuty Events API v2 service.",
		advice:  "Without it nobody is paged, unless you [alert on the metrics](../operate/monitoring.md).",
	}, {
		name: "PAGERDUTY_EVENTS_URL", fallback: "https://events.pagerduty.com/v2/enqueue", read: into(&c.PagerDutyEventsURL, httpURL),
		meaning: "Where pages are posted.",
		advice:  "The routing key is sent there.",
	}}
}
