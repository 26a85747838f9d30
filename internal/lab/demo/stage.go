package demo

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/lab/mailbox"
	"github.com/sendonce/sendonce/internal/lab/privatepg"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/service"
	"github.com/sendonce/sendonce/migrations"
)

const stopLimit = 5 * time.Second

// stage is the service, and the make-believe world around it.
type stage struct {
	protocol simulator.Protocol
	out      io.Writer

	postgres *privatepg.Server
	sim      *simulator.Simulator
	mailbox  *mailbox.Mailbox
	// world is the address of the simulator and the pager.
	world    string
	onCall   *onCall
	settings config.Config
	service  *service.Service
	closers  []func() error

	scenes []scene
	began  time.Time
	// offered holds the ids of the scenes that have begun.
	offered map[string]bool
	// told is how many lines of each notice's history have been seen. It is 1 for the id of a reply that has been.
	told map[string]int
	// canaries is how many of the canary's texts have been told of.
	canaries int
}

// start sets everything up. Call stop even if it fails.
func (s *stage) start(ctx context.Context) error {
	postgres, err := privatepg.Start(ctx, privatepg.Options{})
	if err != nil {
		return err
	}
	s.postgres, s.closers = postgres, append(s.closers, postgres.Stop)
	if err := migrations.Up(ctx, postgres.URL()); err != nil {
		return err
	}

	templates, err := s.writeTemplates()
	if err != nil {
		return err
	}
	if s.mailbox, err = mailbox.Listen("127.0.0.1:0", mailbox.Options{}); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { s.mailbox.Close(); return nil })
	s.sim, s.onCall = simulator.New(simulator.Options{Mailbox: s.mailbox}), newOnCall()
	s.closers = append(s.closers, func() error { s.sim.Close(); return nil })
	mux := http.NewServeMux()
	mux.Handle("/", s.sim)
	mux.Handle("POST /pagerduty", s.onCall)
	outside, err := s.listen(ctx)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(outside) }() // It ends with Close.
	s.closers = append(s.closers, server.Close)

	own, err := s.listen(ctx)
	if err != nil {
		return err
	}
	world := "http://" + outside.Addr().String()
	s.world = world
	s.sim.SetInboundURL("http://" + own.Addr().String() + "/twilio/inbound")
	if s.settings, err = config.Load([]string{
		"DATABASE_URL=" + postgres.URL(), "SENDONCE_PUBLIC_URL=http://" + own.Addr().String(),
		"SENDONCE_ADMIN_PASSWORD=" + secret(), "SENDONCE_SUPPORT_PASSWORD=" + secret(),
		"SENDONCE_API_TOKEN=" + secret(), "SHOPIFY_WEBHOOK_SECRET=" + secret(), "SENDONCE_GATEWAY=" + string(s.protocol),
		"TWILIO_BASE_URL=" + world, "TWILIO_FROM=" + simulator.From,
		"TWILIO_ACCOUNT_SID=" + simulator.AccountSID, "TWILIO_AUTH_TOKEN=" + simulator.AuthToken,
		"BIRD_BASE_URL=" + world, "BIRD_FROM=" + simulator.BirdFrom, "BIRD_API_KEY=" + simulator.BirdKey,
		"PAGERDUTY_EVENTS_URL=" + world + "/pagerduty", "PAGERDUTY_ROUTING_KEY=demo",
		"SENDONCE_TEMPLATES=" + templates, "SENDONCE_SMTP_URL=" + s.mailbox.URL(), "SENDONCE_EMAIL_FROM=" + mailbox.From,
		"SENDONCE_AUTO_RESENDS=1", "SENDONCE_CANARY_TO=" + canaryTo,
		"SENDONCE_ATTEMPT_TIMEOUT=" + attemptTimeout.String(), "SENDONCE_SETTLE=" + settle.String(),
		"SENDONCE_RECONCILE_EVERY=" + reconcileEvery.String(),
	}, config.NeedDatabase|config.NeedGateway); err != nil {
		return err
	}
	if s.protocol == simulator.Twilio {
		s.settings.Routes = []config.Route{{Name: "bird", Gateway: "bird", Bird: config.Bird{APIKey: simulator.BirdKey, From: simulator.BirdFrom, BaseURL: world}}}
		s.settings.Brands = []config.Brand{{Name: lifecycle.Default, Routes: []string{lifecycle.Default, "bird"}}}
	}
	if s.service, err = service.Start(ctx, s.settings, service.Options{Log: zap.NewNop(), Listener: own}); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error {
		// The simulator goes first, so that no attempt waits out its timeout.
		s.sim.Close()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopLimit)
		defer cancel()
		// A browser's idle connection can outlast the limit. Nothing is lost: the database goes next.
		_ = s.service.Stop(ctx)
		return nil
	})
	return nil
}

//go:embed templates
var templateFiles embed.FS

// writeTemplates returns a folder that holds the demo's templates until it stops.
func (s *stage) writeTemplates() (string, error) {
	parent, err := os.MkdirTemp("", "sendonce-demo-")
	if err != nil {
		return "", err
	}
	s.closers = append(s.closers, func() error { return os.RemoveAll(parent) })
	return filepath.Join(parent, "templates"), os.CopyFS(parent, templateFiles)
}

func (s *stage) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err == nil {
		s.closers = append(s.closers, func() error {
			_ = listener.Close() // Its server has closed it, if one started.
			return nil
		})
	}
	return listener, err
}

func (s *stage) stop() (err error) {
	for _, closeOne := range slices.Backward(s.closers) {
		err = errors.Join(err, closeOne())
	}
	return err
}

func secret() string { return rand.Text()[:16] }
