package doctor

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/routing"
)

// logless is a gateway whose provider keeps no log.
type logless struct{ gateway.Gateway }

func (logless) Contract() gateway.Contract { return gateway.Contract{Name: "logless"} }

func (logless) Log(context.Context, time.Time, func(gateway.Logged) error) error {
	return errors.ErrUnsupported
}

func TestAGatewayWithNoLogFailsNoCheck(t *testing.T) {
	t.Parallel()
	route := &routing.Route{Gateway: logless{}}
	e := &exam{answered: map[*routing.Route]bool{route: true}, route: route, gateway: route.Gateway}
	require.Equal(t, Warn, e.checkLookups(t.Context()).Verdict)
	require.Equal(t, Skipped, e.checkSender(t.Context()).Verdict)
}
