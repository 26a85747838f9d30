package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sendonce/sendonce/enqueue"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

var forgotten = scene{id: "rollback", phone: "+12025550111", text: shipped(1111)}

const rollbackStory = `
Meanwhile a second shop sent a text, and its database was then rolled back to an earlier snapshot.
The ledger had forgotten the notice, and the order service offered it again. sendonce read the
gateway's log, adopted the first text, and paged about the lost commits. The customer got 1 text.
`

// playRollback has a stage of its own, so that it runs beside the other scenes and holds none of them back.
func playRollback(ctx context.Context, protocol simulator.Protocol, limit time.Duration) (err error) {
	s := &stage{protocol: protocol, out: io.Discard}
	defer func() { err = errors.Join(err, s.stop()) }()
	if err := s.start(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	before, err := s.postgres.Snapshot(ctx)
	if err != nil {
		return err
	}
	if _, err := s.deliver(ctx, forgotten); err != nil {
		return err
	}
	if err := s.postgres.RollBack(ctx, before); err != nil {
		return err
	}
	// The service's own pool may still hold connections to the server that is gone.
	s.service.Ledger().Pool().Reset()
	if _, err := readback.Of(s.service.Ledger()).Get(ctx, forgotten.id); !errors.Is(err, ledger.ErrNotFound) {
		return errors.Join(errors.New("the ledger did not forget the notice"), err)
	}
	record, err := s.deliver(ctx, forgotten)
	if err != nil {
		return err
	}
	if got := s.received(forgotten); !agree(record, got.texts) {
		return fmt.Errorf("the ledger and the phone disagree: the notice is %s, and the phone got %s", record.State, got)
	}
	return await(ctx, func() (bool, error) { return s.onCall.wasPaged(), nil })
}

func (s *stage) deliver(ctx context.Context, scene scene) (record readback.Record, err error) {
	if _, err := enqueue.ManyTx(ctx, s.service.Ledger().Pool(), []notice.Notice{scene.notice()}); err != nil {
		return record, err
	}
	err = await(ctx, func() (done bool, err error) {
		record, err = readback.Of(s.service.Ledger()).Get(ctx, scene.id)
		return record.State.Closed() && record.State != notice.Accepted, err
	})
	return record, err
}
