package simtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

const specVariable = "TWILIO_OPENAPI"

var twilioSpec = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(os.Getenv(specVariable))
})

const (
	listPath  = "/2010-04-01/Accounts/{AccountSid}/Messages.json"
	fetchPath = "/2010-04-01/Accounts/{AccountSid}/Messages/{Sid}.json"
)

// messagesPattern picks the operation out of the spec, which may be Twilio's whole API.
var messagesPattern = regexp.MustCompile(`^/2010-04-01/Accounts/([^/]+)/Messages(?:/([^/]+))?\.json$`)

// checked reports each Twilio exchange with next that departs from the spec.
func checked(next http.Handler, spec *openapi3.T, report func(error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/2010-04-01/") {
			next.ServeHTTP(w, r)
			return
		}
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler) // The client left mid-request.
		}
		r.Body = io.NopCloser(bytes.NewReader(body))

		input, err := checkRequest(spec, r, body)
		if err != nil {
			report(fmt.Errorf("request %s %s: %w", r.Method, r.URL.Path, err))
			next.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(&checkingWriter{ResponseWriter: w, input: input, report: report}, r)
	})
}

func checkRequest(spec *openapi3.T, original *http.Request, body []byte) (*openapi3filter.RequestValidationInput, error) {
	r := original.Clone(context.WithoutCancel(original.Context()))
	r.Body = io.NopCloser(bytes.NewReader(body))

	match := messagesPattern.FindStringSubmatch(r.URL.Path)
	if match == nil {
		return nil, routers.ErrPathNotFound
	}
	path := listPath
	if match[2] != "" {
		path = fetchPath
	}
	item := spec.Paths.Value(path)
	if item == nil {
		return nil, routers.ErrPathNotFound
	}
	operation := item.GetOperation(r.Method)
	if operation == nil {
		return nil, routers.ErrMethodNotAllowed
	}
	input := &openapi3filter.RequestValidationInput{
		Request:    r,
		PathParams: map[string]string{"AccountSid": match[1], "Sid": match[2]},
		Route:      &routers.Route{Spec: spec, Path: path, PathItem: item, Method: r.Method, Operation: operation},
		// The simulator checks credentials itself.
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	}
	if err := openapi3filter.ValidateRequest(r.Context(), input); err != nil {
		return nil, err
	}
	return input, checkNames(operation, r.URL.Query(), body)
}

// checkNames refuses parameters that the spec lacks. Twilio would silently
// ignore a misspelt one, and so does the validator.
func checkNames(operation *openapi3.Operation, query url.Values, body []byte) error {
	for name := range query {
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("unknown query parameter %q", name)
		}
	}
	if operation.RequestBody == nil {
		return nil
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return err
	}
	fields := operation.RequestBody.Value.Content.Get("application/x-www-form-urlencoded").Schema.Value.Properties
	for name := range form {
		if fields[name] == nil {
			return fmt.Errorf("unknown form field %q", name)
		}
	}
	return nil
}

// checkingWriter checks an answer before the client can see it, so a report
// never comes after the test's end. The simulator writes each body in one call.
type checkingWriter struct {
	http.ResponseWriter
	input  *openapi3filter.RequestValidationInput
	report func(error)
	status int
}

// Unwrap lets the simulator hijack the connection.
func (w *checkingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *checkingWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *checkingWriter) Write(body []byte) (int, error) {
	// The spec describes no error answers.
	if w.status < http.StatusBadRequest && w.Header().Get(simulator.SpoiledHeader) == "" {
		output := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: w.input, Status: w.status, Header: w.Header(),
			Options: &openapi3filter.Options{IncludeResponseStatus: true},
		}
		if err := openapi3filter.ValidateResponse(w.input.Request.Context(), output.SetBodyBytes(body)); err != nil {
			w.report(fmt.Errorf("answer to %s: %w", w.input.Route.Operation.OperationID, err))
		}
	}
	return w.ResponseWriter.Write(body)
}
