package service

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/postgres"
	"github.com/sendonce/sendonce/internal/rivertable"
)

const (
	// jobsFreshFor is half a queue's poll, and so the most that sharing adds to the wait of a job that nobody announced.
	jobsFreshFor = 125 * time.Millisecond
	// pausesFreshFor is half of River's poll for a queue's pause.
	pausesFreshFor = time.Second
)

// sharedPolls is River's driver with one answer for the polls of all brands' queues. River polls each queue by itself,
// so without this the cost of an idle process would grow with its brands.
type sharedPolls struct {
	*postgres.RiverDriver
	ledger   *ledger.Ledger
	pollOnly bool
	// announced counts the notifications. Each outdates the answer about jobs.
	announced atomic.Int64

	mu              sync.Mutex
	withJobs        []string
	jobsReadAt      time.Time
	announcedBefore int64
	queues          []*rivertype.Queue
	queuesReadAt    time.Time
}

func (p *sharedPolls) GetExecutor() riverdriver.Executor {
	return sharingExecutor{p.RiverDriver.GetExecutor(), p}
}

func (p *sharedPolls) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return countingListener{p.RiverDriver.GetListener(params), &p.announced}
}

func (p *sharedPolls) hasJobs(ctx context.Context, queue string) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, announced := time.Now(), p.announced.Load()
	if now.Sub(p.jobsReadAt) > jobsFreshFor || announced != p.announcedBefore && !slices.Contains(p.withJobs, queue) {
		queues, err := rivertable.Of(p.ledger).QueuesWithJobs(ctx)
		if err != nil {
			return false, err
		}
		p.withJobs, p.jobsReadAt, p.announcedBefore = queues, now, announced
	}
	return slices.Contains(p.withJobs, queue), nil
}

type sharingExecutor struct {
	riverdriver.Executor
	*sharedPolls
}

func (e sharingExecutor) JobGetAvailable(ctx context.Context, params *riverdriver.JobGetAvailableParams) (*riverdriver.JobGetAvailableResult, error) {
	if rivertable.IsBrandsOwn(params.Queue) {
		if some, err := e.hasJobs(ctx, params.Queue); err != nil || !some {
			return &riverdriver.JobGetAvailableResult{}, err
		}
	}
	return rivertable.Of(e.ledger).FetchJobs(ctx, params)
}

// JobSetStateIfRunningMany has a short statement for the jobs that simply complete, which nearly all do.
// It returns no row for those, because River would only pass the rows to subscribers, and there are none.
func (e sharingExecutor) JobSetStateIfRunningMany(ctx context.Context, params *riverdriver.JobSetStateIfRunningManyParams) ([]*rivertype.JobRow, error) {
	var completed []int64
	var finalizedAt []time.Time
	rest := &riverdriver.JobSetStateIfRunningManyParams{Now: params.Now, Schema: params.Schema}
	for i, id := range params.ID {
		if params.State[i] == rivertype.JobStateCompleted && !params.MetadataDoMerge[i] {
			completed, finalizedAt = append(completed, id), append(finalizedAt, *params.FinalizedAt[i])
			continue
		}
		rest.ID, rest.State, rest.Attempt, rest.ErrData = append(rest.ID, id), append(rest.State, params.State[i]), append(rest.Attempt, params.Attempt[i]), append(rest.ErrData, params.ErrData[i])
		rest.FinalizedAt, rest.ScheduledAt = append(rest.FinalizedAt, params.FinalizedAt[i]), append(rest.ScheduledAt, params.ScheduledAt[i])
		rest.MetadataDoMerge, rest.MetadataUpdates = append(rest.MetadataDoMerge, params.MetadataDoMerge[i]), append(rest.MetadataUpdates, params.MetadataUpdates[i])
	}
	if err := rivertable.Of(e.ledger).CompleteJobs(ctx, completed, finalizedAt); err != nil || len(rest.ID) == 0 {
		return nil, err
	}
	return e.Executor.JobSetStateIfRunningMany(ctx, rest)
}

// QueueGet is how River learns of a pause where it cannot listen.
func (e sharingExecutor) QueueGet(ctx context.Context, params *riverdriver.QueueGetParams) (*rivertype.Queue, error) {
	if !e.pollOnly || !rivertable.IsBrandsOwn(params.Name) {
		return e.Executor.QueueGet(ctx, params)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if now := time.Now(); now.Sub(e.queuesReadAt) > pausesFreshFor {
		queues, err := e.QueueList(ctx, &riverdriver.QueueListParams{Max: math.MaxInt32, Schema: params.Schema})
		if err != nil {
			return nil, err
		}
		e.queues, e.queuesReadAt = queues, now
	}
	if i := slices.IndexFunc(e.queues, func(q *rivertype.Queue) bool { return q.Name == params.Name }); i >= 0 {
		return e.queues[i], nil
	}
	return nil, rivertype.ErrNotFound
}

type countingListener struct {
	riverdriver.Listener
	count *atomic.Int64
}

func (l countingListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	notification, err := l.Listener.WaitForNotification(ctx)
	if err == nil {
		l.count.Add(1)
	}
	return notification, err
}
