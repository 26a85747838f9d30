package privatepg

import (
	"context"
	"errors"
	"os"
)

// Standby is a second server that streams the first one's commits, asynchronously.
type Standby struct {
	files   Snapshot
	running *postmaster
}

// Follow starts a standby of the running server. It must be cut off before the server stops.
func (s *Server) Follow(ctx context.Context) (*Standby, error) {
	files, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.markStandby(files); err != nil {
		return nil, err
	}
	running, _, err := s.launchOnFreePort(ctx, files.dir, "-c", "primary_conninfo="+s.URL())
	return &Standby{files, running}, err
}

// CutOff stops the standby, and returns what it has received, for FailOver. It lags from then on.
func (s *Standby) CutOff() (Snapshot, error) { return s.files, s.running.quit() }

func (s *Server) markStandby(files Snapshot) error {
	signal := s.home.path(files.dir, "standby.signal")
	return errors.Join(os.WriteFile(signal, nil, 0o600), s.home.own(signal))
}
