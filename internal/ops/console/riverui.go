package console

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
)

// A job's page in River UI shows what the job last did, which the notice may long have left behind.
// So a script of ours lays a bar over that page, with the notice's present state and a link to it.

const jobBarScript = `<script type="module" src="/static/job-bar.js"></script>`

// withJobBar adds the script to River UI's one HTML page.
func withJobBar(riverUI http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || !strings.Contains(r.Header.Get("Accept"), "text/html") {
			riverUI.ServeHTTP(w, r)
			return
		}
		held := &heldResponse{ResponseWriter: w, status: http.StatusOK}
		riverUI.ServeHTTP(held, r)
		body := held.body.Bytes()
		if strings.HasPrefix(w.Header().Get("Content-Type"), "text/html") {
			body = bytes.Replace(body, []byte("</head>"), []byte(jobBarScript+"</head>"), 1)
			w.Header().Del("Content-Length")
		}
		w.WriteHeader(held.status)
		_, _ = w.Write(body) // A reader who has left needs no answer.
	})
}

// heldResponse keeps a response back, so that it can be changed.
type heldResponse struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldResponse) WriteHeader(status int)      { h.status = status }
func (h *heldResponse) Write(p []byte) (int, error) { return h.body.Write(p) }

// standing gives the job bar's script the notice's present state.
func (c *console) standing(w http.ResponseWriter, r *http.Request) error {
	page, err := c.readNotice(r)
	if err != nil {
		return err
	}
	now := strings.ToLower(standing(page.Notice.State, page.Notice.Reason))
	if about := page.Answer.About; about.ID != page.Notice.ID {
		now += "; " + about.ID + " is " + strings.ToLower(standing(about.State, about.Reason))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"standing": now}) // A reader who has left needs no answer.
	return nil
}
