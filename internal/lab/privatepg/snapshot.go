package privatepg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Snapshot is a copy of a server's files, as a disk snapshot or a base backup makes.
type Snapshot struct{ dir string }

// Snapshot copies the running server. Commits that come after it returns are not in the copy.
func (s *Server) Snapshot(ctx context.Context) (Snapshot, error) {
	snapshot := Snapshot{"snapshot-" + rand.Text()[:8]}
	return snapshot, s.client(ctx, "pg_basebackup", "--dbname="+s.URL(), "--pgdata="+snapshot.dir, "--checkpoint=fast", "--no-sync", "--no-manifest")
}

// RollBack crashes the server and starts it from the snapshot, at the same address and on the same timeline. That uses the snapshot up.
func (s *Server) RollBack(ctx context.Context, to Snapshot) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := errors.Join(s.halt(), os.RemoveAll(s.home.path("data")), os.Rename(s.home.path(to.dir), s.home.path("data"))); err != nil {
		return err
	}
	var err error
	s.running, err = s.launch(ctx, "data", s.port)
	return err
}

// FailOver crashes the server, starts a standby that has received nothing since the snapshot at the same address, and promotes it.
func (s *Server) FailOver(ctx context.Context, to Snapshot) error {
	if err := errors.Join(s.markStandby(to), s.RollBack(ctx, to)); err != nil {
		return err
	}
	return s.client(ctx, "pg_ctl", "promote", "--pgdata=data", "--wait")
}

// RestoreDump dumps the database "postgres", restores that as a new database with the name given, and returns its URL.
func (s *Server) RestoreDump(ctx context.Context, name string) (url string, err error) {
	url = strings.Replace(s.URL(), "/postgres?", "/"+name+"?", 1)
	for _, args := range [][]string{
		{"pg_dump", "--dbname=" + s.URL(), "--format=custom", "--no-sync", "--file=" + name + ".dump"},
		{"createdb", "--maintenance-db=" + s.URL(), name},
		{"pg_restore", "--dbname=" + url, "--exit-on-error", name + ".dump"},
	} {
		if err := s.client(ctx, args[0], args[1:]...); err != nil {
			return "", err
		}
	}
	return url, nil
}

func (s *Server) client(ctx context.Context, program string, args ...string) error {
	if output, err := s.home.command(ctx, filepath.Join(s.bin, program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
