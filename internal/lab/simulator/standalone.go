package simulator

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/lab/mailbox"
)

const maxAccounts = 100

var (
	pricePattern    = regexp.MustCompile(`^[0-9]{1,6}(\.[0-9]{1,9})?$`)
	currencyPattern = regexp.MustCompile(`^[A-Za-z]{3}$`)
)

// Standalone is a Simulator with its own listener and mailbox, as the command's flags describe it.
type Standalone struct {
	Addr, SMTPAddr, InboundURL string
	Account                    int
	Price, Currency            string
	PriceLag, Latency          time.Duration
	Trouble                    Trouble
}

// Serve calls ready once both listen, and returns when ctx ends.
func (s Standalone) Serve(ctx context.Context, ready func(url, smtpURL string) error) error {
	options, err := s.options()
	if err != nil {
		return err
	}
	if options.Mailbox, err = mailbox.Listen(s.SMTPAddr, mailbox.Options{}); err != nil {
		return fmt.Errorf("--smtp-addr: %w", err)
	}
	defer options.Mailbox.Close()
	sim := New(options)
	defer sim.Close()
	sim.SetInboundURL(s.InboundURL)
	if err := s.Trouble.Apply(sim); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Addr)
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	defer listener.Close()
	if err := ready(localURL(listener.Addr()), options.Mailbox.URL()); err != nil {
		return err
	}
	server := &http.Server{Handler: sim, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() {
		sim.Close()
		_ = server.Close() // Serve reports what matters.
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s Standalone) options() (Options, error) {
	options := Account(s.Account)
	options.Latency, options.Price, options.Currency, options.PriceDelay = s.Latency, s.Price, strings.ToUpper(s.Currency), s.PriceLag
	switch {
	case s.Account < 1 || s.Account > maxAccounts:
		return options, fmt.Errorf("--account must be from 1 to %d", maxAccounts)
	case !pricePattern.MatchString(s.Price):
		return options, fmt.Errorf("--price: %q is not an amount such as 0.0079", s.Price)
	case !currencyPattern.MatchString(s.Currency):
		return options, fmt.Errorf("--currency: %q is not a code such as USD", s.Currency)
	case s.PriceLag < 0:
		return options, errors.New("--price-lag cannot be negative")
	}
	if err := CheckInboundURL(s.InboundURL); s.InboundURL != "" && err != nil {
		return options, fmt.Errorf("--inbound-url: %w", err)
	}
	return options, nil
}

func localURL(addr net.Addr) string {
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(tcp.Port)
	}
	return "http://" + addr.String()
}
