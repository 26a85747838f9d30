package tracing_test

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/tracing"
	"github.com/sendonce/sendonce/notice"
)

// These tests set the environment and the global provider, so none is parallel.
func TestMain(m *testing.M) { pgtest.Main(m) }

const callerSpan = "00f067aa0ba902b7"

func traceOf(n notice.Notice) string { return strings.Split(n.TraceParent, "-")[1] }

func traced(n int) notice.Notice {
	made := servicetest.Notice(n)
	made.TraceParent = "00-" + strings.Repeat(hex.EncodeToString([]byte{byte(n)}), 16) + "-" + callerSpan + "-01"
	return made
}

// recorder keeps the requests that it is sent.
type recorder struct {
	url     string
	mu      sync.Mutex
	headers []http.Header
	bodies  [][]byte
}

func record(t *testing.T) *recorder {
	r := &recorder{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		assert.NoError(t, err)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.headers, r.bodies = append(r.headers, request.Header), append(r.bodies, body)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *recorder) hasTrace(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.headers, func(h http.Header) bool { return strings.Contains(h.Get("Traceparent"), id) })
}

// stories words each exported span, by trace: its name and what it says of the notice, or its parent's name for a request.
func (r *recorder) stories(t *testing.T) map[string][]string {
	var spans []*otlp.Span
	names := map[string]string{callerSpan: "caller"}
	for _, body := range r.bodies {
		var data otlp.TracesData
		require.NoError(t, proto.Unmarshal(body, &data))
		for _, resource := range data.ResourceSpans {
			require.Contains(t, resource.Resource.String(), `"sendonce"`)
			for _, span := range resource.ScopeSpans[0].Spans {
				spans, names[hex.EncodeToString(span.SpanId)] = append(spans, span), span.Name
			}
		}
	}
	stories := map[string][]string{}
	for _, span := range spans {
		words := []string{names[hex.EncodeToString(span.ParentSpanId)], ">", span.Name}
		for _, pair := range span.Attributes {
			if value := pair.Value.GetStringValue(); value != "" && slices.Contains([]string{"sendonce.state", "sendonce.reason", "sendonce.code"}, pair.Key) {
				words = append(words, value)
			}
		}
		if span.Status.GetCode() == otlp.Status_STATUS_CODE_ERROR {
			words = append(words, "failed")
		}
		id := hex.EncodeToString(span.TraceId)
		stories[id] = append(stories[id], strings.Join(words, " "))
	}
	return stories
}

func TestOneTraceFollowsANoticeAndHoldsNothingPersonal(t *testing.T) {
	collector, receiver := record(t), record(t)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
	shop := servicetest.New(t, servicetest.Options{Env: servicetest.Env{
		"SENDONCE_WEBHOOK_URL": receiver.url + "/hook?key=hush", "SENDONCE_WEBHOOK_SECRET": "whsec_" + strings.Repeat("abcd", 8),
		"SENDONCE_ATTEMPTS": "1", "SENDONCE_ATTEMPT_TIMEOUT": "3s", "SENDONCE_SETTLE": "1h",
	}})
	simulated, err := url.Parse(shop.SimURL)
	require.NoError(t, err)
	front := httptest.NewServer(&httputil.ReverseProxy{
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		Rewrite: func(r *httputil.ProxyRequest) {
			assert.Empty(t, r.In.Header.Get("Traceparent"), "the gateway was told our trace")
			r.SetURL(simulated)
		},
	})
	t.Cleanup(front.Close)
	shop.Options.Env["TWILIO_BASE_URL"] = front.URL
	shop.Start()

	plain, lost, refused, bare := traced(1), traced(2), traced(3), servicetest.Notice(4)
	shop.Sim.Script(lost.To, simulator.LoseReply().And(simulator.DropCallbacks()))
	shop.Sim.Script(refused.To, simulator.Refuse(21211))
	shop.Offer(plain, lost, refused, bare)
	for _, n := range []notice.Notice{plain, lost, bare} {
		shop.Await(n.ID, notice.Delivered)
		require.Len(t, shop.Sim.Texts(n.To), 1)
	}
	shop.Until("each trace has reached the webhook's receiver", func() bool {
		return receiver.hasTrace(traceOf(plain)) && receiver.hasTrace(traceOf(lost)) && receiver.hasTrace(traceOf(refused))
	})
	shop.Stop()

	stories := collector.stories(t)
	require.Subset(t, stories[traceOf(plain)], []string{"send > request", "caller > callback delivered", "webhook > request"})
	require.Subset(t, stories[traceOf(lost)], []string{"caller > send unconfirmed failed", "send > request failed", "reconcile > request", "caller > reconcile delivered"})
	require.Subset(t, stories[traceOf(refused)], []string{"caller > send not_sent rejected twilio:21211 failed", "caller > webhook not_sent rejected"})
	for _, message := range []string{"attempt ended", "reconciled"} {
		require.NotZero(t, shop.Logs.FilterMessage(message).FilterField(zap.String("trace_id", traceOf(lost))).Len(), message)
	}

	exported := string(slices.Concat(collector.bodies...))
	require.Contains(t, exported, bare.ID, "a notice with no traceparent has spans too")
	for _, private := range []string{"202555", plain.Text, lost.Text, refused.Text, simulator.From[1:], simulator.AccountSID, simulator.AuthToken, "hush"} {
		require.NotContains(t, exported, private)
	}
}

func TestAProgramsOwnProviderGetsTheSpansAndOutlivesTheService(t *testing.T) {
	collector, spans := record(t), tracetest.NewInMemoryExporter()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
	otel.SetTracerProvider(sdk.NewTracerProvider(sdk.WithSyncer(spans)))
	t.Cleanup(func() { otel.SetTracerProvider(noop.NewTracerProvider()) })

	shop, n := servicetest.Start(t, servicetest.Options{}), traced(1)
	shop.Offer(n)
	shop.AwaitSent(n.ID)
	shop.Stop()

	// A shutdown would have emptied this exporter.
	require.True(t, slices.ContainsFunc(spans.GetSpans(), func(s tracetest.SpanStub) bool { return s.Name == "send" }))
	for _, span := range spans.GetSpans() {
		require.Equal(t, traceOf(n), span.SpanContext.TraceID().String(), span.Name)
	}
	require.Empty(t, collector.bodies)
}

func TestItStaysOffUnlessTheVariablesCanBeFollowed(t *testing.T) {
	for setting, complaint := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=":                          "",
		"OTEL_SDK_DISABLED=true":                                "",
		"OTEL_TRACES_EXPORTER=none":                             "",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=localhost:4318":     "ENDPOINT",
		"OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                      "PROTOCOL",
		"OTEL_EXPORTER_OTLP_HEADERS=Authorization: Bearer hush": "HEADERS",
	} {
		t.Run(setting, func(t *testing.T) {
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", record(t).url)
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
			tracer, err := tracing.New(t.Context(), zap.NewNop())
			require.Nil(t, tracer)
			if complaint == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, complaint)
			require.NotContains(t, err.Error(), "hush")
		})
	}
}

func TestSwitchedOffItAllocatesNothing(t *testing.T) {
	var off *tracing.Tracer
	entry, header, failure := &lifecycle.Entry{TraceParent: traced(1).TraceParent}, http.Header{}, errors.Join(&gateway.Error{Class: gateway.Held})
	require.Zero(t, testing.AllocsPerRun(100, func() {
		ctx, span := off.Follow(context.Background(), "send", entry)
		tracing.Fail(ctx, failure)
		tracing.Inject(ctx, header)
		tracing.Field(ctx)
		span.End()
	}))
}
