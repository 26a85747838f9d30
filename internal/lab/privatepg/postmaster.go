package privatepg

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var errPortTaken = errors.New("its port is taken")

// postmaster is one run of the server's main process.
type postmaster struct {
	process *os.Process
	exited  chan struct{}
}

func (s *Server) launchOnFreePort(ctx context.Context, dir string, more ...string) (running *postmaster, port int, err error) {
	// Another process can take a free port before Postgres binds it.
	for range 5 {
		if port, err = freePort(); err != nil {
			break
		}
		if running, err = s.launch(ctx, dir, port, more...); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return running, port, err
}

// launch runs Postgres on the files in dir, and waits until it takes connections.
func (s *Server) launch(ctx context.Context, dir string, port int, more ...string) (*postmaster, error) {
	log, err := os.Create(s.home.path(dir + ".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	args := append([]string{"-D", s.home.path(dir), "-p", strconv.Itoa(port)}, more...)
	for name, value := range s.settings {
		args = append(args, "-c", name+"="+value)
	}
	cmd := s.home.command(context.WithoutCancel(ctx), filepath.Join(s.bin, "postgres"), args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &postmaster{process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The log says more than the exit code.
		close(p.exited)
	}()

	for !p.ready(s.home.path(dir, "postmaster.pid")) {
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), p.quit())
		case <-p.exited:
			return nil, exitError(log.Name())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return p, nil
}

// ready reads the pid file as pg_ctl does: line 1 is the pid, and line 8 the status.
func (p *postmaster) ready(pidFile string) bool {
	content, _ := os.ReadFile(pidFile) // It is missing until the server has written it.
	lines := strings.Split(string(content), "\n")
	return len(lines) >= 8 && lines[0] == strconv.Itoa(p.process.Pid) && strings.TrimSpace(lines[7]) == "ready"
}

// quit asks for an immediate shutdown. Postgres exits only after its children have.
func (p *postmaster) quit() error {
	if err := p.process.Signal(syscall.SIGQUIT); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-p.exited
	return nil
}

func exitError(logFile string) error {
	log, err := os.ReadFile(logFile)
	if strings.Contains(string(log), "could not bind") {
		err = errPortTaken
	}
	return errors.Join(err, fmt.Errorf("postgres exited:\n%s", log))
}

// freePort picks below the ports that the kernel hands out, so that no outgoing
// connection takes it between a crash and a restart.
func freePort() (port int, err error) {
	for range 100 {
		port = 20000 + rand.IntN(12000)
		var listener *net.TCPListener
		if listener, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}
