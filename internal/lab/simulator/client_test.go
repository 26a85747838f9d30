package simulator_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

const (
	phone      = "+12025550101"
	otherPhone = "+12025550102"
	twilioPath = "/2010-04-01/Accounts/" + simulator.AccountSID + "/Messages"
	birdPath   = "/v1/sms/messages"
)

// rig is a simulator and a bare HTTP client for it.
type rig struct {
	*simulator.Simulator
	t      *testing.T
	base   string
	client *http.Client
}

type reply struct {
	status int
	header http.Header
	body   []byte
	err    error
}

// document holds the fields that tests read from either provider's JSON.
type document struct {
	SID, ID, Status, Body, To string
	Messages, Data            []document
	ErrorCode                 int                   `json:"error_code"`
	LastError                 struct{ Code string } `json:"last_error"`
	NextPageURI               string                `json:"next_page_uri"`
	NextCursor                string                `json:"next_cursor"`
}

func start(t *testing.T, opts simulator.Options) rig {
	t.Parallel()
	sim, base := simtest.Start(t, opts)
	return rig{sim, t, base, &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (r rig) do(ctx context.Context, method, path, body string, edit func(*http.Request)) reply {
	request, err := http.NewRequestWithContext(ctx, method, r.base+path, strings.NewReader(body))
	if err != nil {
		return reply{err: err}
	}
	if strings.HasPrefix(path, "/v1/") {
		request.Header.Set("Authorization", "Bearer "+simulator.BirdKey)
	} else {
		request.SetBasicAuth(simulator.AccountSID, simulator.AuthToken)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if edit != nil {
		edit(request)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, content, err}
}

func (r rig) get(path string) reply { return r.do(r.t.Context(), http.MethodGet, path, "", nil) }

// form returns a valid Twilio post, altered by name-value pairs.
func form(pairs ...string) string {
	values := url.Values{"To": {phone}, "From": {simulator.From}, "Body": {"Shipped"}}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values.Encode()
}

func (r rig) twilio(pairs ...string) reply {
	return r.do(r.t.Context(), http.MethodPost, twilioPath+".json", form(pairs...), nil)
}

func birdBody(key, text string) string {
	return fmt.Sprintf(`{"to":%q,"text":%q,"category":"transactional","tags":[{"name":"key","value":%q}]}`, phone, text, key)
}

func withKey(key string) func(*http.Request) {
	return func(request *http.Request) { request.Header.Set("Idempotency-Key", key) }
}

func (r rig) bird(key, text string) reply {
	return r.do(r.t.Context(), http.MethodPost, birdPath, birdBody(key, text), withKey(key))
}

func (r rig) post(ctx context.Context, protocol simulator.Protocol) reply {
	if protocol == simulator.Bird {
		return r.do(ctx, http.MethodPost, birdPath, birdBody("k", "Shipped"), withKey("k"))
	}
	return r.do(ctx, http.MethodPost, twilioPath+".json", form(), withKey("k"))
}

func (r rig) read(got reply) document {
	r.t.Helper()
	require.NoError(r.t, got.err)
	require.Less(r.t, got.status, 300, string(got.body))
	var doc document
	require.NoError(r.t, json.Unmarshal(got.body, &doc))
	return doc
}

func (r rig) until(done func() bool) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	require.NoError(r.t, r.Wait(ctx, done))
}

func inBackground(call func() reply) <-chan reply {
	result := make(chan reply, 1)
	go func() { result <- call() }()
	return result
}
