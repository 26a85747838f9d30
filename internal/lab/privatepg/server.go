// Package privatepg runs a throw-away Postgres for the demo and for tests. It
// listens on loopback only, and outlives neither its owner nor Stop.
package privatepg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// Options tune a server. The zero value suits tests.
type Options struct {
	// Durable turns fsync on, as a fair benchmark needs. Commits survive Crash without it.
	Durable bool
	// Settings are Postgres parameters. They override this package's own.
	Settings map[string]string
}

// Server is a private Postgres. Its methods are safe for concurrent use.
type Server struct {
	home     *home
	bin      string
	password string
	port     int
	settings map[string]string

	mu      sync.Mutex
	running *postmaster // Nil after Crash or Stop.
	stopped bool
}

// Start makes a new cluster and returns once it takes connections. The context
// bounds only the start.
func Start(ctx context.Context, options Options) (*Server, error) {
	home, err := newHome()
	if err != nil {
		return nil, fmt.Errorf("make a directory for a private Postgres: %w", err)
	}
	s := &Server{home: home, password: rand.Text(), settings: options.parameters()}
	if err := s.create(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start a private Postgres: %w", err), home.remove())
	}
	return s, nil
}

func (o Options) parameters() map[string]string {
	parameters := map[string]string{
		"listen_addresses":        "127.0.0.1",
		"unix_socket_directories": "",
		"max_connections":         "400",
		"timezone":                "UTC",
	}
	if !o.Durable {
		// synchronous_commit stays on: without it a crash would forget commits.
		parameters["fsync"] = "off"
		parameters["full_page_writes"] = "off"
	}
	maps.Copy(parameters, o.Settings)
	return parameters
}

func (s *Server) create(ctx context.Context) (err error) {
	if s.bin, err = binaries(ctx, s.home); err != nil {
		return err
	}
	if err := s.initdb(ctx); err != nil {
		return err
	}
	s.running, s.port, err = s.launchOnFreePort(ctx, "data")
	return err
}

func (s *Server) initdb(ctx context.Context) error {
	secret, err := scramSecret(s.password)
	if err != nil {
		return err
	}
	passwordFile := s.home.path("password")
	if err := os.WriteFile(passwordFile, []byte(secret), 0o600); err != nil {
		return err
	}
	if err := s.home.own(passwordFile); err != nil {
		return err
	}
	cmd := s.home.command(ctx, filepath.Join(s.bin, "initdb"), "--pgdata=data", "--username=postgres",
		"--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	// initdb has children, which would go on writing to the directory.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("%s: %w\n%s", cmd.Path, err, output))
	}
	return nil
}

// URL connects to the database "postgres" as its superuser. A restart keeps it.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", s.password, s.port)
}

// Crash stops the server at once, with no checkpoint, and keeps its data for Restart.
func (s *Server) Crash() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.halt()
}

// Restart starts the server again on the same port, crashing it first if it runs.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return errors.New("a stopped private Postgres has no data to restart from")
	}
	err := s.halt()
	if err == nil {
		s.running, err = s.launch(ctx, "data", s.port)
	}
	return err
}

// Stop ends the server and removes its files. It may be called more than once.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil
	}
	s.stopped = true
	return errors.Join(s.halt(), s.home.remove())
}

func (s *Server) halt() error {
	running := s.running
	if running == nil {
		return nil
	}
	s.running = nil
	return running.quit()
}
