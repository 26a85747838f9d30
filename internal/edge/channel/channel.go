// Package channel stores how webhooks and callbacks fare, so that `status` and other replicas can warn of them.
package channel

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
)

const (
	// reportEvery bounds the writes, which a stranger's requests could otherwise drive.
	reportEvery   = time.Second
	reportTimeout = 2 * time.Second
)

// Reporter gathers one process's results on one channel.
type Reporter struct {
	channel installation.Channel
	store   *ledger.Ledger
	log     *zap.Logger

	mu       sync.Mutex
	unstored installation.ChannelReport
}

// NewReporter returns a reporter that stores nothing until Run.
func NewReporter(channel installation.Channel, store *ledger.Ledger, log *zap.Logger) *Reporter {
	return &Reporter{channel: channel, store: store, log: log}
}

// Worked ends any run of failures.
func (r *Reporter) Worked() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unstored = installation.ChannelReport{Worked: true}
}

// Failed counts a failure. Its cause is shown to operators, so it must hold no URL or secret.
func (r *Reporter) Failed(cause string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unstored.Failures++
	r.unstored.Cause = cause
}

// Run stores what is new at each interval, and once more when ctx ends.
func (r *Reporter) Run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(reportEvery):
		}
		r.report(context.WithoutCancel(ctx))
	}
}

func (r *Reporter) report(ctx context.Context) {
	r.mu.Lock()
	report := r.unstored
	r.unstored = installation.ChannelReport{}
	r.mu.Unlock()
	if report == (installation.ChannelReport{}) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	if err := installation.Of(r.store).ReportChannel(ctx, r.channel, report); err != nil {
		r.log.Debug("a channel's state could not be stored, and is kept", zap.String("channel", string(r.channel)), zap.Error(err))
		r.keep(report)
	}
}

// keep merges a report that could not be stored with the results that have come since.
func (r *Reporter) keep(earlier installation.ChannelReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unstored.Worked {
		return
	}
	if r.unstored.Failures > 0 {
		earlier.Failures, earlier.Cause = earlier.Failures+r.unstored.Failures, r.unstored.Cause
	}
	r.unstored = earlier
}
