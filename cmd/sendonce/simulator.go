package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func simulatorCommand(env []string) *cobra.Command {
	var run simulator.Standalone
	cmd := &cobra.Command{
		Use:   "simulator",
		Short: "Run a stand-in for Twilio, Bird and a mail server",
		Long: `Run a gateway that texts nobody, and remembers what each phone would have received.
Its phones can reply, and it has a mailbox for email.
It prints, as a shell script, the settings that point sendonce at it, and the
numbers that provoke faults. The flags add trouble that lasts.`,
		Example: `  sendonce simulator > simulator.env &
  . ./simulator.env && sendonce serve
  sendonce simulator --down 5s/10s --latency 800ms --refuse 21606:+44
  sendonce simulator --account 2 --addr 127.0.0.1:8082`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return run.Serve(cmd.Context(), func(url, smtpURL string) error {
				return describeSimulator(cmd.OutOrStdout(), url, smtpURL, run.Account, run.Trouble.RCS)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&run.Addr, "addr", "127.0.0.1:8081", "`host:port` to listen on; port 0 picks a free one")
	flags.IntVar(&run.Account, "account", 1, "play account number `N`, which has its own credentials and sender")
	flags.StringVar(&run.SMTPAddr, "smtp-addr", "127.0.0.1:0", "`host:port` on which the mailbox takes email; port 0 picks a free one")
	flags.StringVar(&run.InboundURL, "inbound-url", "", "post replies to this `URL` (default: /twilio/inbound beside the last status callback)")
	flags.StringVar(&run.Price, "price", simulator.SegmentPrice, "charge this `amount` for each segment")
	flags.StringVar(&run.Currency, "currency", simulator.Currency, "charge in the currency with this `code`")
	flags.DurationVar(&run.PriceLag, "price-lag", 0, "price each message this long after it was sent")
	flags.DurationVar(&run.Latency, "latency", 0, "delay every reply by this long")
	addTroubleFlags(cmd, &run.Trouble)
	cmd.AddCommand(simulatorShopifyCommand(env))
	return cmd
}

func addTroubleFlags(cmd *cobra.Command, t *simulator.Trouble) {
	flags := cmd.Flags()
	flags.UintVar(&t.Spoil, "spoil", 0, "give one post in `N` a random fault, such as a lost reply")
	flags.StringVar(&t.Down, "down", "", "drop every request for `part/period`, such as 5s/10s")
	flags.UintVar(&t.RateLimit, "rate-limit", 0, "answer 429 beyond `N` posts a second")
	flags.UintVar(&t.OverflowAbove, "overflow-above", 0, "accept, then fail with 30001, beyond `N` messages a second")
	flags.StringArrayVar(&t.Refusals, "refuse", nil,
		"refuse posts with `error[:prefix]`: Twilio's code or Bird's name, for all numbers or those with the prefix; repeatable")
	flags.BoolVar(&t.NoCallbacks, "no-callbacks", false, "send no status callbacks")
	flags.DurationVar(&t.QueueTime, "queue-time", 0, "keep messages queued for this long, or until their ValidityPeriod ends")
	flags.StringVar(&t.QueuedRows, "queued-rows", "", "sort Twilio's lists by date_sent, with queued messages `first|last`")
	flags.DurationVar(&t.ListLag, "list-lag", 0, "keep every message out of lists for this long")
	flags.StringVar(&t.Disorder, "list-disorder", "", "list one message in N later than newer ones: `N/lag`, such as 10/5m")
	flags.UintVar(&t.FailList, "fail-list", 0, "answer list request number `N` with 502, once")
	flags.BoolVar(&t.Redact, "redact", false, "log every text as empty")
	flags.BoolVar(&t.RewriteNumbers, "rewrite-numbers", false, "log +52, +54 and +55 numbers in their other form")
	flags.BoolVar(&t.RCS, "rcs", false, "send a messaging service's texts by RCS, logged as to rcs:+1…, and print its SID")
	flags.DurationVar(&t.PurgeAfter, "purge-after", 0, "delete messages from the log at this age")
	flags.UintVar(&t.History, "history", 0, "start each log with `N` old messages, a minute apart, up to 30 days ago")
	flags.UintVar(&t.Others, "other-app", 0, "start each log with `N` messages from another sender, a second apart, up to now")
	flags.BoolVar(&t.NoWorkspace, "forbid-workspace", false, "answer Bird's GET /v1/workspace with 403")
}

func describeSimulator(to io.Writer, url, smtpURL string, account int, rcs bool) error {
	columns := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(columns, strings.Join(cells, "\t")) }
	own := simulator.Account(account)
	row("# The simulator listens on " + url + ". These settings point sendonce at it.")
	row("export TWILIO_BASE_URL=" + url)
	row("export TWILIO_ACCOUNT_SID=" + own.AccountSID)
	row("export TWILIO_AUTH_TOKEN=" + own.AuthToken)
	row("export TWILIO_FROM=" + simulator.Sender(account))
	if rcs {
		row("export TWILIO_MESSAGING_SERVICE_SID=" + simulator.MessagingServiceSID)
	}
	row("# With SENDONCE_GATEWAY=bird:")
	row("export BIRD_BASE_URL=" + url)
	row("export BIRD_API_KEY=" + own.BirdKey)
	row("export BIRD_FROM=" + simulator.Sender(account))
	row("# A second key of the same workspace: " + own.BirdSecondKey)
	row("# For notices that have an email address:")
	row("export SENDONCE_SMTP_URL=" + smtpURL)
	row("export SENDONCE_EMAIL_FROM=" + mailbox.From)
	row("#")
	row("# Magic numbers:")
	for _, magic := range simulator.MagicNumbers {
		row("#   "+magic.Phone, magic.Description)
	}
	row("#")
	row("# What each phone received, and from which sender: curl " + url + "/simulator/phones")
	row("# What the mailbox received: curl " + url + "/simulator/mailbox")
	row("# To reply from a phone: curl " + url + "/simulator/replies -d from=+12025550142 -d text=STOP")
	row("# All three in a browser: " + url + "/")
	return columns.Flush()
}
