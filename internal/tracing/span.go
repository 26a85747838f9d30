package tracing

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Span is one piece of work on one notice. A nil Span does nothing.
type Span struct {
	tracer  trace.Tracer
	name    string
	started time.Time
	cause   trace.Link

	mu sync.Mutex
	// span is nil until the notice has been read, which names its trace. request is the HTTP request that awaits its answer.
	span, request trace.Span
}

// spanKey is our own context key, not OpenTelemetry's. So an instrumented client in a shop's own gateway or pool neither
// adds its URLs and queries to this trace, nor sends the trace's headers to a gateway.
type spanKey struct{}

func spanOf(ctx context.Context) *Span {
	s, _ := ctx.Value(spanKey{}).(*Span)
	return s
}

// Start begins a span, which joins a trace at the first Note. Each HTTP request made with its context becomes a child.
// If the context has a span already, Start returns nil and that span is used.
func (t *Tracer) Start(ctx context.Context, name string) (context.Context, *Span) {
	if t == nil || spanOf(ctx) != nil {
		return ctx, nil
	}
	s := &Span{tracer: t.tracer, name: name, started: time.Now(), cause: trace.LinkFromContext(ctx)}
	return httptrace.WithClientTrace(context.WithValue(ctx, spanKey{}, s), &httptrace.ClientTrace{GetConn: s.beginRequest, GotFirstResponseByte: s.answered}), s
}

// Follow is Start for a notice that has been read.
func (t *Tracer) Follow(ctx context.Context, name string, e *lifecycle.Entry) (context.Context, *Span) {
	ctx, s := t.Start(ctx, name)
	Note(ctx, e)
	return ctx, s
}

// Note records the notice's present state on the context's span. The entry may be nil.
func Note(ctx context.Context, e *lifecycle.Entry) {
	s := spanOf(ctx)
	if s == nil || e == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.span == nil {
		caller := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": e.TraceParent})
		_, s.span = s.tracer.Start(caller, s.name, trace.WithTimestamp(s.started), trace.WithSpanKind(trace.SpanKindConsumer), trace.WithLinks(s.cause))
	}
	s.span.SetAttributes(
		attribute.String("sendonce.notice_id", e.ID), attribute.String("sendonce.brand", e.Brand), attribute.String("sendonce.route", e.Route),
		attribute.String("sendonce.channel", string(e.Channel)), attribute.String("sendonce.state", string(e.State)), attribute.String("sendonce.reason", string(e.Reason)),
	)
}

// Fail marks the context's span as failed, if err is not nil. It keeps only the class and the code of a gateway's error.
func Fail(ctx context.Context, err error) {
	if err == nil || spanOf(ctx) == nil {
		return
	}
	span, failure := current(ctx), gateway.Classify(err)
	span.SetStatus(codes.Error, "")
	if failure.Class != gateway.Unexpected {
		span.SetAttributes(attribute.String("error.type", string(failure.Class)), attribute.String("sendonce.code", failure.Code))
	}
}

// Field names the context's trace in a log line, if it has one.
func Field(ctx context.Context) zap.Field {
	if ids := current(ctx).SpanContext(); ids.HasTraceID() {
		return zap.String("trace_id", ids.TraceID().String())
	}
	return zap.Skip()
}

// Inject passes the context's trace on to the shop. It is never for a gateway.
func Inject(ctx context.Context, header http.Header) {
	if spanOf(ctx) != nil {
		propagation.TraceContext{}.Inject(trace.ContextWithSpan(ctx, current(ctx)), propagation.HeaderCarrier(header))
	}
}

// current returns a span that does nothing where there is none.
func current(ctx context.Context) trace.Span {
	if s := spanOf(ctx); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.span != nil {
			return s.span
		}
	}
	return trace.SpanFromContext(context.Background())
}

// End ends the span. One that never read its notice leaves nothing.
func (s *Span) End() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.giveUpRequest(); s.span != nil {
		s.span.End()
	}
}

// beginRequest is told only the host, so a number in a URL cannot reach a span.
// An adapter makes one request at a time, so an earlier one that is still open got no answer.
func (s *Span) beginRequest(hostPort string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.giveUpRequest(); s.span == nil || !s.span.IsRecording() {
		return
	}
	host, _, _ := net.SplitHostPort(hostPort) // Go always gives both.
	_, s.request = s.tracer.Start(trace.ContextWithSpan(context.Background(), s.span), "request",
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("server.address", host)))
}

func (s *Span) answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.request != nil {
		s.request.End()
		s.request = nil
	}
}

func (s *Span) giveUpRequest() {
	if s.request != nil {
		s.request.SetStatus(codes.Error, "no answer")
		s.request.End()
		s.request = nil
	}
}
