package gatewaytest_test

import (
	"context"
	"net/http"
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

type connect func(baseURL string) (gateway.Gateway, error)

var adapters = map[string]connect{
	"twilio": func(baseURL string) (gateway.Gateway, error) {
		return twilio.New(twilio.Config{AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, From: simulator.From, BaseURL: baseURL})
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
}

// movable lets Stop point an adapter at a refusing port. A closed server's port could go to a parallel test.
type movable struct{ lister }

type movableIdentifier struct{ *movable }

func (m movableIdentifier) Identify(ctx context.Context) error {
	return m.lister.(gateway.Identifier).Identify(ctx)
}

func (connect connect) harness(t *testing.T) gatewaytest.Harness {
	sim, baseURL := simtest.Start(t, simulator.Options{MaxPageSize: 2})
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
	}
}
