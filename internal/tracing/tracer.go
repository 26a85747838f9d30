// Package tracing adds what sendonce does for a notice to the OpenTelemetry trace that offered it.
//
// Spans take their attributes from this package alone, and never an error's words or a URL, so none can hold
// a number, address, text or secret. A nil Tracer is off, and then nothing here allocates.
package tracing

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

const (
	scope = "github.com/sendonce/sendonce"
	// flushPatience keeps a collector that is down from holding up a stop.
	flushPatience = 3 * time.Second
)

// Tracer makes spans. It is safe for concurrent use.
type Tracer struct {
	tracer trace.Tracer
	// own is nil where the provider is the embedding program's.
	own *sdk.TracerProvider
}

// New uses the program's global provider if it has set one, and else the OTEL_* variables. With neither it returns nil.
// Its error says why those variables cannot be followed, and quotes none of them.
func New(ctx context.Context, log *zap.Logger) (*Tracer, error) {
	// Only a real provider gives a span an id. This one never ends, so it is never exported.
	theirs := otel.Tracer(scope)
	if _, probe := theirs.Start(context.Background(), "probe"); probe.SpanContext().IsValid() {
		return &Tracer{tracer: theirs}, nil
	}
	if on, err := configured(); !on {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "sendonce")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, errors.New("OTEL_RESOURCE_ATTRIBUTES must look like key=value,key=value")
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, errors.New("the OTEL_EXPORTER_OTLP_ variables contradict each other, as a certificate and an http:// endpoint do")
	}
	own := sdk.NewTracerProvider(sdk.WithResource(service), sdk.WithBatcher(&logged{exporter, log, rate.Sometimes{Interval: time.Minute}}))
	return &Tracer{own.Tracer(scope), own}, nil
}

// Close sends the spans that still wait, unless the provider is the program's.
func (t *Tracer) Close() {
	if t == nil || t.own == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushPatience)
	defer cancel()
	_ = t.own.Shutdown(ctx) // The exporter logs its own failures.
}

// configured checks what the library would get wrong: it posts to localhost in place of a bad endpoint, and prints a bad header with its secret.
func configured() (bool, error) {
	endpoint := exporterVariable("ENDPOINT")
	if endpoint == "" || strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") || !strings.Contains(cmp.Or(variable("OTEL_TRACES_EXPORTER"), "otlp"), "otlp") {
		return false, nil
	}
	if parsed, err := url.Parse(endpoint); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return false, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must look like http://collector:4318")
	}
	if !strings.HasPrefix(cmp.Or(exporterVariable("PROTOCOL"), "http/"), "http/") {
		return false, errors.New("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf")
	}
	for header := range strings.FieldsFuncSeq(variable("OTEL_EXPORTER_OTLP_HEADERS")+","+variable("OTEL_EXPORTER_OTLP_TRACES_HEADERS"), func(r rune) bool { return r == ',' }) {
		name, value, paired := strings.Cut(header, "=")
		if _, err := url.PathUnescape(value); err != nil || !paired || strings.ContainsAny(strings.TrimSpace(name), ": ") {
			return false, errors.New("OTEL_EXPORTER_OTLP_HEADERS must look like key=value,key=value")
		}
	}
	return true, nil
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func exporterVariable(name string) string {
	return cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_"+name), variable("OTEL_EXPORTER_OTLP_"+name))
}

// logged sends a failed export to our log. The library would print it to standard error instead.
type logged struct {
	sdk.SpanExporter
	log       *zap.Logger
	complaint rate.Sometimes
}

func (l *logged) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if err := l.SpanExporter.ExportSpans(ctx, spans); err != nil {
		l.complaint.Do(func() { l.log.Warn("the trace collector did not take some spans, which are dropped", zap.Error(err)) })
	}
	return nil
}
