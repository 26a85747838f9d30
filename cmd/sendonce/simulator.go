package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

const maxSimulatedAccounts = 100

func simulatorCommand() *cobra.Command {
	var addr, smtpAddr, inboundURL string
	var account int
	var trouble simulatorTrouble
	var prices simulatorPrices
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
			if account < 1 || account > maxSimulatedAccounts {
				return fmt.Errorf("--account must be from 1 to %d", maxSimulatedAccounts)
			}
			options := simulator.Account(account)
			options.Latency = trouble.options.Latency
			if err := prices.apply(&options); err != nil {
				return err
			}
			if err := simulator.CheckInboundURL(inboundURL); inboundURL != "" && err != nil {
				return fmt.Errorf("--inbound-url: %w", err)
			}
			box, err := mailbox.Listen(smtpAddr, mailbox.Options{})
			if err != nil {
				return fmt.Errorf("--smtp-addr: %w", err)
			}
			defer box.Close()
			options.Mailbox = box
			fake := simulator.New(options)
			defer fake.Close()
			fake.SetInboundURL(inboundURL)
			if err := trouble.apply(fake); err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", addr)
			if err != nil {
				return fmt.Errorf("--addr: %w", err)
			}
			defer listener.Close()
			if err := printPage(cmd.OutOrStdout(), func(p *page) { describeSimulator(p, localURL(listener.Addr()), box.URL(), account, trouble.rcs) }); err != nil {
				return err
			}
			server := &http.Server{Handler: fake, ReadHeaderTimeout: 10 * time.Second}
			context.AfterFunc(cmd.Context(), func() {
				fake.Close()
				_ = server.Close() // Serve reports what matters.
			})
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:8081", "`host:port` to listen on; port 0 picks a free one")
	cmd.Flags().IntVar(&account, "account", 1, "play account number `N`, which has its own credentials and sender")
	cmd.Flags().StringVar(&smtpAddr, "smtp-addr", "127.0.0.1:0", "`host:port` on which the mailbox takes email; port 0 picks a free one")
	cmd.Flags().StringVar(&inboundURL, "inbound-url", "", "post replies to this `URL` (default: /twilio/inbound beside the last status callback)")
	prices.addFlags(cmd)
	trouble.addFlags(cmd)
	return cmd
}

func localURL(addr net.Addr) string {
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://127.0.0.1:" + number(tcp.Port)
	}
	return "http://" + addr.String()
}

func describeSimulator(p *page, url, smtpURL string, account int, rcs bool) {
	own := simulator.Account(account)
	p.row("# The simulator listens on " + url + ". These settings point sendonce at it.")
	p.row("export TWILIO_BASE_URL=" + url)
	p.row("export TWILIO_ACCOUNT_SID=" + own.AccountSID)
	p.row("export TWILIO_AUTH_TOKEN=" + own.AuthToken)
	p.row("export TWILIO_FROM=" + simulator.Sender(account))
	if rcs {
		p.row("export TWILIO_MESSAGING_SERVICE_SID=" + simulator.MessagingServiceSID)
	}
	p.row("# With SENDONCE_GATEWAY=bird:")
	p.row("export BIRD_BASE_URL=" + url)
	p.row("export BIRD_API_KEY=" + own.BirdKey)
	p.row("export BIRD_FROM=" + simulator.Sender(account))
	p.row("# A second key of the same workspace: " + own.BirdSecondKey)
	p.row("# For notices that have an email address:")
	p.row("export SENDONCE_SMTP_URL=" + smtpURL)
	p.row("export SENDONCE_EMAIL_FROM=" + mailbox.From)
	p.row("#")
	p.row("# Magic numbers:")
	for _, magic := range simulator.MagicNumbers {
		p.row("#   "+magic.Phone, magic.Description)
	}
	p.row("#")
	p.row("# What each phone received, and from which sender: curl " + url + "/simulator/phones")
	p.row("# What the mailbox received: curl " + url + "/simulator/mailbox")
	p.row("# To reply from a phone: curl " + url + "/simulator/replies -d from=+12025550142 -d text=STOP")
	p.row("# All three in a browser: " + url + "/")
}
