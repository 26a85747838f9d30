package privatepg

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// janitorScript waits on a pipe that only the owner holds open. So it runs however
// the owner ends, even by SIGKILL, and unlike a parent-death signal it also works
// on macOS and removes the files.
const janitorScript = `
read -r _
if read -r pid < data/postmaster.pid; then
	kill -QUIT "$pid"
	for _ in 1 2 3 4 5 6 7 8 9 10; do [ -e data/postmaster.pid ] && sleep 1; done
fi
rm -rf "$1" || { sleep 5; rm -rf "$1"; }`

// home is a server's directory, and the account that owns it.
type home struct {
	dir     string
	account *syscall.Credential // Nil means our own.
	alive   io.Closer           // Closing it wakes the janitor.
	swept   chan struct{}
}

func newHome() (*home, error) {
	account, err := serverAccount()
	if err != nil {
		return nil, err
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if account != nil && !openToAll(parent) {
		parent = "/tmp" // Root's own temporary directory can be closed to the server's account.
	}
	dir, err := os.MkdirTemp(parent, "sendonce-postgres-")
	if err != nil {
		return nil, err
	}
	h := &home{dir: dir, account: account, swept: make(chan struct{})}
	if err = h.own(dir); err == nil {
		err = h.startJanitor()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return h, nil
}

// serverAccount picks who runs the server, since Postgres refuses to run as root.
func serverAccount() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			// They are signed, because nobody is -2 on macOS.
			uid, uidErr := strconv.Atoi(account.Uid)
			gid, gidErr := strconv.Atoi(account.Gid)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
		}
	}
	return nil, errors.New(`root may not run Postgres, and there is no user "postgres" or "nobody"; run this as another user`)
}

func openToAll(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o001 != 0 && (dir == "/" || openToAll(filepath.Dir(dir)))
}

func (h *home) startJanitor() (err error) {
	cmd := h.command(context.Background(), "/bin/sh", "-c", janitorScript, "janitor", h.dir)
	if h.alive, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // remove reports whatever is left.
		close(h.swept)
	}()
	return nil
}

func (h *home) path(elements ...string) string {
	return filepath.Join(h.dir, filepath.Join(elements...))
}

// own gives root, and everything under it, to the server's account.
func (h *home) own(root string) error {
	if h.account == nil {
		return nil
	}
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, int(h.account.Uid), int(h.account.Gid))
	})
}

// command runs in a process group of its own, so that the terminal's Ctrl-C reaches
// only the owner, which still needs its database to shut down.
func (h *home) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = h.dir
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"} // PGDATA and its kin must not reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: h.account}
	return cmd
}

func (h *home) remove() error {
	// The files go first, so that the janitor finds no stale pid to signal.
	err := os.RemoveAll(h.dir)
	_ = h.alive.Close() // It is closed already if the janitor was killed.
	<-h.swept
	return err
}
