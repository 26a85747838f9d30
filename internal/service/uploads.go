package service

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// uploadMemory is what the bodies of callers who have not yet proved themselves may hold together.
	uploadMemory = 24 << 20
	// freeUpload of each body is not counted. It holds a callback or a reply, so those are never cut off.
	freeUpload = 16 << 10
)

var errCutOff = errors.New("the body was cut off, because too many large ones are arriving")

// uploads bounds the memory of request bodies. A signature covers the whole body, so anyone can make us hold one.
// To make room, the one that has been arriving for longest is cut off: an honest caller is never that slow.
type uploads struct {
	mu   sync.Mutex
	held int
	// counted is in order of age.
	counted []*upload
}

// upload is a body whose bytes count from when they are read until its handler returns.
type upload struct {
	io.ReadCloser
	all  *uploads
	conn *http.ResponseController

	// all.mu guards these.
	read, held int
	ended, cut bool
}

func (all *uploads) serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	if r.Body == nil || r.ContentLength >= 0 && r.ContentLength <= freeUpload {
		next.ServeHTTP(w, r)
		return
	}
	body := &upload{ReadCloser: r.Body, all: all, conn: http.NewResponseController(w)}
	defer func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.release(body)
	}()
	r = r.WithContext(r.Context()) // The server goes on using its own request, and looks at its body's type.
	r.Body = body
	next.ServeHTTP(w, r)
}

func (u *upload) Read(into []byte) (int, error) {
	count, err := u.ReadCloser.Read(into)
	all := u.all
	all.mu.Lock()
	defer all.mu.Unlock()
	if u.read += count; u.read > freeUpload && !u.cut {
		if u.held == 0 {
			all.counted = append(all.counted, u)
		}
		all.held, u.held = all.held+u.read-u.held, u.read
		all.makeRoom(u)
	}
	if u.ended = err != nil; u.cut {
		return 0, errCutOff
	}
	return count, err
}

// makeRoom cuts off bodies that are still arriving, the oldest first, and the reader's own if no older one can be.
func (all *uploads) makeRoom(reader *upload) {
	for all.held > uploadMemory && !reader.cut {
		// The deadline ends a read that is blocked. A program's own server may not allow one.
		oldest := all.counted[slices.IndexFunc(all.counted, func(u *upload) bool {
			return u == reader || !u.ended && u.conn.SetReadDeadline(time.Now()) == nil
		})]
		oldest.cut = true
		all.release(oldest)
	}
}

func (all *uploads) release(u *upload) {
	if i := slices.Index(all.counted, u); i >= 0 {
		all.held, all.counted = all.held-u.held, slices.Delete(all.counted, i, i+1)
	}
}
