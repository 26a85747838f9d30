package simulator

import (
	"encoding/json"
	"net"
	"net/http"
	"strconv"
)

// SpoiledHeader marks a reply that a fault made malformed on purpose, so that
// a check against the provider's spec can leave it out.
const SpoiledHeader = "Simulator-Spoiled"

type answer struct {
	status   int
	body     []byte
	replayed bool
}

func jsonAnswer[T any](status int, value T) answer {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only this package's own plain types come here.
	}
	return answer{status: status, body: body}
}

func (a answer) write(w http.ResponseWriter) { a.writePart(w, "application/json", len(a.body)) }

func (a answer) writePart(w http.ResponseWriter, contentType string, length int) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
	if a.replayed {
		w.Header().Set("Idempotency-Replay", "true")
	}
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body[:length]) // The client may have left.
}

// writeAs writes the answer, or what reply puts in its place.
func (a answer) writeAs(reply Reply, protocol Protocol, w http.ResponseWriter, r *http.Request) {
	if reply != ReplyNormal {
		w.Header().Set(SpoiledHeader, reply.String())
	}
	switch reply {
	case ReplyNormal:
		a.write(w)
	case ReplyHang, ReplyReset:
		reset(w)
	case ReplyCut:
		// The server closes a connection whose body falls short of its length.
		a.writePart(w, "application/json", len(a.body)/2)
	case ReplyEmpty:
		answer{status: http.StatusOK, body: []byte("{}")}.write(w)
	case ReplyBadGateway:
		page := []byte("<html><body><h1>502 Bad Gateway</h1></body></html>")
		answer{status: http.StatusBadGateway, body: page}.writePart(w, "text/html", len(page))
	case ReplyServerError:
		refusal(protocol, 0, http.StatusInternalServerError).write(w)
	case ReplyUnavailable:
		refusal(protocol, 0, http.StatusServiceUnavailable).write(w)
	case ReplyRedirect:
		w.Header().Set("Location", r.URL.RequestURI())
		w.WriteHeader(http.StatusTemporaryRedirect)
	}
}

// reset drops the connection. Merely returning would answer 200.
func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // HTTP/2 resets the stream instead.
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
