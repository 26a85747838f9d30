package gatewaytest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lab/simulator/simtest"
)

// TestSpoiledRepliesNeverSendTwice retries as the worker does, after each reply
// that can hide whether a message was created.
func TestSpoiledRepliesNeverSendTwice(t *testing.T) {
	t.Parallel()
	spoiled := []simulator.Fault{simulator.Redirect()}
	for _, created := range []bool{true, false} {
		spoiled = append(spoiled, simulator.Reset(created), simulator.CutReply(created), simulator.EmptyReply(created),
			simulator.BadGateway(created), simulator.ServerError(created), simulator.Unavailable(created))
	}
	for name, connect := range adapters {
		sim, baseURL := simtest.Start(t, simulator.Options{})
		sim.SetCallbacksOff(true)
		adapter, err := connect(baseURL)
		require.NoError(t, err)
		for n, fault := range spoiled {
			t.Run(name+"/"+fault.Name, func(t *testing.T) {
				m := gateway.Message{Key: gateway.Key(fmt.Sprint(n)), To: fmt.Sprintf("+120255501%02d", n), Text: "Shipped."}
				query := gateway.Query{Key: m.Key, To: m.To, Text: m.Text, FirstPost: time.Now(), LastPost: time.Now()}
				sim.Script(m.To, fault)
				_, err := adapter.SendOnce(t.Context(), m, nil)
				require.Error(t, err)
				require.Equal(t, gateway.Unknown, gateway.Classify(err).Class)
				require.Len(t, sim.Posts(m.To), 1)

				repost := !gateway.Classify(err).KeyVoid
				receipt, err := adapter.SendOnce(t.Context(), m, &gateway.Doubt{Query: query, Repost: repost})
				if fault.CreatesNothing && (!repost || adapter.Contract().KeyLifetime == 0) {
					require.Error(t, err)
					require.Empty(t, sim.Texts(m.To))
					return
				}
				require.NoError(t, err)
				require.Len(t, sim.Texts(m.To), 1)
				require.Equal(t, sim.Texts(m.To)[0].ID, receipt.MessageID)
			})
		}
	}
}

func TestOptOutIsMarked(t *testing.T) {
	t.Parallel()
	for name, connect := range adapters {
		_, baseURL := simtest.Start(t, simulator.Options{})
		adapter, err := connect(baseURL)
		require.NoError(t, err)
		_, err = adapter.SendOnce(t.Context(), gateway.Message{Key: gateway.Key("1"), To: simulator.PhoneOptedOut, Text: "Shipped."}, nil)
		require.Error(t, err, name)
		failure := gateway.Classify(err)
		require.Regexp(t, "^"+name+":.", failure.Code)
		require.Equal(t, &gateway.Error{
			Class: gateway.Rejected, Fault: gateway.FaultRecipient, OptedOut: true, Code: failure.Code, Detail: err.Error(),
		}, failure, name)
	}
}
