package gatewaytest_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/gateway/gatewaytest"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

// publicURL is only signed for. The simulator posts to no host but loopback.
const publicURL = "https://shop.example"

type connect func(baseURL string) (gateway.Gateway, error)

var adapters = map[string]connect{
	"twilio": func(baseURL string) (gateway.Gateway, error) {
		return twilio.New(twilio.Config{AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, From: simulator.From, BaseURL: baseURL, PublicURL: publicURL})
	},
	"bird": func(baseURL string) (gateway.Gateway, error) {
		return bird.New(bird.Config{APIKey: simulator.BirdKey, From: simulator.BirdFrom, BaseURL: baseURL})
	},
}

var faults = map[gatewaytest.Fault]simulator.Fault{
	gatewaytest.Hang:           simulator.Vanish(),
	gatewaytest.LoseReply:      simulator.Reset(true),
	gatewaytest.Vanish:         simulator.Reset(false),
	gatewaytest.ServerError:    simulator.ServerError(true),
	gatewaytest.Throttle:       simulator.Throttle(),
	gatewaytest.BadCredentials: simulator.Unauthorized(),
	gatewaytest.BadNumber:      simulator.Refuse(simulator.CodeInvalidNumber),
}

func TestAdaptersConform(t *testing.T) {
	t.Parallel()
	for name, connect := range adapters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			gatewaytest.Run(t, connect.harness)
		})
	}
}

// lister is what both adapters implement.
type lister interface {
	gateway.Gateway
	gateway.RecentLister
	gateway.LogReader
	gateway.LogPager
	gateway.ReplyLister
}

// movable lets Stop point an adapter at a refusing port. A closed server's port could go to a parallel test.
type movable struct{ lister }

type movableIdentifier struct{ *movable }

func (m movableIdentifier) Identify(ctx context.Context) error {
	return m.lister.(gateway.Identifier).Identify(ctx)
}

type movableReader struct {
	*movable
	gateway.ReplyReader
}

// webhook catches what the simulator posts for a reply.
func webhook(t *testing.T, sim *simulator.Simulator, messageID string) *http.Request {
	caught := make(chan *http.Request, 1)
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		kept := httptest.NewRequest(r.Method, r.URL.String(), bytes.NewReader(body))
		kept.Header = r.Header.Clone()
		caught <- kept
	}))
	defer shop.Close()
	sim.SetInboundURL(publicURL + "/twilio/inbound")
	sim.SetCallbackProxy(shop.URL)
	_, err := sim.Webhook(messageID)
	require.NoError(t, err)
	return <-caught
}

func (connect connect) harness(t *testing.T) gatewaytest.Harness {
	sim, baseURL := simtest.Start(t, simulator.Options{MaxPageSize: 2})
	sim.SetCallbacksOff(true)
	sim.SetPricesHidden(true)
	var next atomic.Pointer[simulator.Fault]
	var lastPhone atomic.Pointer[string]
	sim.SetFaults(func(request simulator.Request) simulator.Fault {
		lastPhone.Store(&request.To)
		if fault := next.Swap(nil); fault != nil {
			return *fault
		}
		return simulator.Normal()
	})
	adapter := &movable{}
	point := func(baseURL string) {
		connected, err := connect(baseURL)
		require.NoError(t, err)
		adapter.lister = connected.(lister)
	}
	point(baseURL)
	var underTest gateway.Gateway = adapter
	if _, ok := adapter.lister.(gateway.Identifier); ok {
		underTest = movableIdentifier{adapter}
	}
	if reader, ok := adapter.lister.(gateway.ReplyReader); ok {
		underTest = movableReader{adapter, reader}
	}
	return gatewaytest.Harness{
		Gateway:      underTest,
		FailNextPost: func(fault gatewaytest.Fault) { next.Store(new(faults[fault])) },
		FailReads: func() {
			sim.SetReadHook(func(simulator.Request) simulator.ReadFault {
				return simulator.ReadFault{Status: http.StatusInternalServerError}
			})
		},
		Stop:  func() { point(canned.RefusingURL(t)) },
		Posts: sim.PostCount,
		Aborted: func() (count int) {
			if phone := lastPhone.Load(); phone != nil {
				for _, post := range sim.Posts(*phone) {
					if post.Aborted {
						count++
					}
				}
			}
			return count
		},
		Texts: func(to string) (texts []string) {
			for _, message := range sim.Texts(to) {
				texts = append(texts, message.Body)
			}
			return texts
		},
		Reply: func(from, text string) string {
			reply, err := sim.Reply(simulator.Inbound{Protocol: simulator.Protocol(adapter.Contract().Name), From: from, Body: text, Lost: true})
			require.NoError(t, err)
			return reply.ID
		},
		ReplyWebhook: func(messageID string) *http.Request { return webhook(t, sim, messageID) },
		Charge: func(messageID string) (int, string, string) {
			require.NoError(t, sim.SetStatus(messageID, "delivered", 0))
			sim.SetPricesHidden(false)
			// The suite's text fits in one segment.
			return 1, simulator.SegmentPrice, simulator.Currency
		},
	}
}
