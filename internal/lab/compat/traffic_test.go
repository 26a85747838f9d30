package compat_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// awaitTraffic returns once more notices have been taken, and more sent.
func (u *upgrade) awaitTraffic() {
	u.t.Helper()
	const more = 60
	shipped, sent := u.shipped.Load(), u.sim.MessageCount()
	u.eventually("notices are taken and sent", func() bool { return u.shipped.Load() > shipped+more && u.sim.MessageCount() > sent+more })
}

// startShipping keeps one client busy at each door that needs no replica.
func (u *upgrade) startShipping() (stop func()) {
	var stopped atomic.Bool
	var clients errgroup.Group
	for _, door := range []func(payload string) error{u.offerInSQL, u.offerInOutbox} {
		clients.Go(func() error {
			for ; !stopped.Load(); time.Sleep(50 * time.Millisecond) {
				n := numbered(u.next.Add(1) - 1)
				if strings.HasSuffix(n.To, "7") {
					u.sim.Script(n.To, simulator.Reset(true))
				}
				payload, err := json.Marshal(n)
				if err == nil {
					err = door(string(payload))
				}
				if !assert.NoError(u.t, err, "a shipment failed") {
					return err
				}
				u.shipped.Add(1)
			}
			return nil
		})
	}
	stop = func() {
		stopped.Store(true)
		_ = clients.Wait() // Each client has reported its own failure.
	}
	u.t.Cleanup(stop)
	return stop
}

// numbered gives each notice a phone of its own, however long a slow machine goes on shipping.
func numbered(number int64) notice.Notice {
	n := servicetest.Notice(int(number))
	n.To = fmt.Sprintf("+1202%07d", 5550100+number)
	return n
}

func (u *upgrade) offerInSQL(payload string) error {
	var status string
	err := u.pool.QueryRow(context.Background(), `SELECT status FROM sendonce.enqueue($1::jsonb)`, payload).Scan(&status)
	if err == nil && status != "created" {
		return fmt.Errorf("sendonce.enqueue answered %s", status)
	}
	return err
}

func (u *upgrade) offerInOutbox(payload string) error {
	_, err := u.pool.Exec(context.Background(), `INSERT INTO sendonce_outbox (payload) VALUES ($1)`, payload)
	return err
}

func (u *upgrade) requireOneTextEach() {
	shipped := u.shipped.Load()
	u.eventually("every notice has its message", func() bool { return u.count(`SELECT count(message_id) FROM sendonce.outcome`) == shipped })
	for number := range shipped {
		require.Len(u.t, u.sim.Texts(numbered(number).To), 1, "the texts for notice %d", number)
	}
	require.EqualValues(u.t, shipped, u.sim.PostCount())
	u.t.Logf("%d notices, one text each", shipped)
}
