package api_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/api"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/operator"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

func TestTheCommittedDocumentIsTheOneThatIsServed(t *testing.T) {
	request, response := httptest.NewRequest(http.MethodGet, "/v1/openapi.json", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer token")
	api.Handler("token", operator.Actions{}, api.Content{}, zap.NewNop()).ServeHTTP(response, request)
	var served bytes.Buffer
	require.NoError(t, json.Indent(&served, response.Body.Bytes(), "", "  "))
	if *update {
		require.NoError(t, os.WriteFile(documentFile, served.Bytes(), 0o644))
	}
	committed, err := os.ReadFile(documentFile)
	require.NoError(t, err)
	require.Equal(t, string(committed), served.String(), "run: go test ./internal/edge/api -update")

	document, err := committedDocument()
	require.NoError(t, err)
	require.Equal(t, "3.1.0", document.OpenAPI)
	require.NoError(t, document.Validate(t.Context()))
}

// callEveryRoute sends each documented route of /v1 a request that is well formed.
func (c *client) callEveryRoute(check func(path string, got answer)) {
	document, err := committedDocument()
	require.NoError(c.t, err)
	one := marshal(c.t, servicetest.Notice(1))
	bodies := map[string]string{"offerNotice": one, "offerBatch": `{"notices": [` + one + `]}`, "resolveNotice": `{"absent": true}`}
	fill := strings.NewReplacer("{id}", "shipped-1", "{phone}", servicetest.Phone(9), "{contact}", servicetest.Phone(9))
	for path, item := range document.Paths.Map() {
		if !strings.HasPrefix(path, "/v1/") {
			continue
		}
		for method, operation := range item.Operations() {
			check(path, c.call(method, fill.Replace(path), strings.NewReader(bodies[operation.OperationID])))
		}
	}
}

func TestNothingAnswersWithoutTheToken(t *testing.T) {
	c := start(t, intakeOnly)
	token := servicetest.APIToken
	for _, c.authorization = range []string{"", "Bearer", token, "Basic " + token, "Bearer " + token[1:], "Bearer " + token + "x"} {
		c.callEveryRoute(func(_ string, got answer) {
			got.problem(401, "")
			require.Contains(t, got.header.Get("WWW-Authenticate"), "Bearer")
		})
		c.get("/v1/unknown").problem(401, "")
	}
	require.Zero(t, c.stored())
	c.authorization = "bearer  " + token
	require.Equal(t, 200, c.get("/v1/openapi.json").status)
}

func TestTheAPIIsOffWithNoToken(t *testing.T) {
	c := start(t, servicetest.Options{NoWork: true, Env: servicetest.Env{"SENDONCE_API_TOKEN": ""}})
	c.authorization = "Bearer "
	c.callEveryRoute(func(_ string, got answer) { require.Contains(t, got.problem(404, ""), "SENDONCE_API_TOKEN") })
	require.Zero(t, c.stored())
}

func TestUnknownRoutesAndMethodsAreProblems(t *testing.T) {
	c := start(t, intakeOnly)
	for _, path := range []string{"/v1", "/v1/", "/v1/notice", "/v1/notices/", "/v1/notices/a/b"} {
		c.get(path).problem(404, "")
	}
	for path, allowed := range map[string]string{"/v1/notices": "GET, POST", "/v1/notices/a": "GET", "/v1/notices/a/cancel": "POST"} {
		got := c.call(http.MethodDelete, path, nil)
		got.problem(405, "")
		require.Equal(t, allowed, got.header.Get("Allow"))
	}
}

func TestEveryRouteSays503WhileTheDatabaseIsDown(t *testing.T) {
	c := start(t, servicetest.Options{NoWork: true, ExpectErrors: true})
	config, err := pgx.ParseConfig(c.DatabaseURL)
	require.NoError(t, err)
	admin := pgtest.Pool(t, pgtest.Empty(t))
	allow := func(allowed string) {
		_, err := admin.Exec(t.Context(), `ALTER DATABASE `+config.Database+` ALLOW_CONNECTIONS `+allowed)
		require.NoError(t, err)
	}
	allow("false")
	_, err = admin.Exec(t.Context(), `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = $1`, config.Database)
	require.NoError(t, err)
	c.callEveryRoute(func(path string, got answer) {
		if path != "/v1/openapi.json" {
			got.problem(503, "")
			require.NotEmpty(t, got.header.Get("Retry-After"))
		}
	})

	allow("true")
	c.Pool.Reset()
	c.post("/v1/notices", marshal(t, servicetest.Notice(1))).record(201)
}
