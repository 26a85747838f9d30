package api_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/readback"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const documentFile = "../../../docs/openapi.json"

var committedDocument = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromFile(documentFile) })

// client calls a running service, and holds every answer against the OpenAPI document.
type client struct {
	*servicetest.Shop
	t             *testing.T
	authorization string
	traceParent   string
}

func start(t *testing.T, options servicetest.Options) *client {
	t.Helper()
	t.Parallel()
	return &client{Shop: servicetest.Start(t, options), t: t, authorization: "Bearer " + servicetest.APIToken}
}

var intakeOnly = servicetest.Options{NoWork: true}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   []byte
}

func (c *client) get(path string) answer { c.t.Helper(); return c.call(http.MethodGet, path, nil) }

func (c *client) post(path, body string) answer {
	c.t.Helper()
	return c.call(http.MethodPost, path, strings.NewReader(body))
}

func (c *client) call(method, path string, body io.Reader) answer {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, body)
	require.NoError(c.t, err)
	request.Header.Set("Authorization", c.authorization)
	request.Header.Set("Traceparent", c.traceParent)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // As `curl -d` sends it.
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	got := answer{c.t, response.StatusCode, response.Header, read}
	if c.Options.Env["SENDONCE_API_TOKEN"] != "" {
		c.validate(request, got)
	}
	return got
}

func (c *client) validate(request *http.Request, got answer) {
	c.t.Helper()
	document, err := committedDocument()
	require.NoError(c.t, err)
	mux := http.NewServeMux()
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			mux.Handle(method+" "+path, http.NotFoundHandler())
		}
	}
	_, pattern := mux.Handler(request)
	method, path, documented := strings.Cut(pattern, " ")
	if !documented {
		require.Contains(c.t, []int{401, 404, 405}, got.status, "an undocumented route answered")
		return
	}
	route := &routers.Route{Spec: document, Path: path, Method: method, Operation: document.Paths.Value(path).GetOperation(method)}
	require.NoError(c.t, openapi3filter.ValidateResponse(c.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 got.status, Header: got.header, Body: io.NopCloser(bytes.NewReader(got.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}))
}

func decode[Body any](a answer, status int) (body Body) {
	a.t.Helper()
	require.Equal(a.t, status, a.status, "%.500s", a.body)
	require.NoError(a.t, json.Unmarshal(a.body, &body))
	return body
}

func (a answer) record(status int) readback.Record {
	a.t.Helper()
	return decode[readback.Record](a, status)
}

// problem checks the status and the field that is named, and returns the detail.
func (a answer) problem(status int, field string) string {
	a.t.Helper()
	problem := decode[struct {
		Status        int
		Field, Detail string
	}](a, status)
	require.Equal(a.t, "application/problem+json", a.header.Get("Content-Type"))
	require.Equal(a.t, status, problem.Status)
	require.Equal(a.t, field, problem.Field, problem.Detail)
	require.Contains(a.t, problem.Detail, field)
	return problem.Detail
}

func (c *client) stored() int { return c.Count(`SELECT count(*) FROM sendonce.notice`) }

func marshal[Value any](t *testing.T, value Value) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}
