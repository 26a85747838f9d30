package worker

import (
	"math"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/internal/routing"
)

// poll is how often the queues look for jobs that were not announced. A retry is not, and neither is a notice
// offered inside the shop's transaction, because NOTIFY would make the shop's commits wait for each other.
const poll = 250 * time.Millisecond

// idlePoll is for the queues that are seldom used, or where nobody waits.
const idlePoll = time.Second

const (
	// mailConcurrency stays under the connections that mail providers allow one account.
	mailConcurrency = 5
	// passedMails is for those that another replica could not send.
	passedMails = 2
)

func mailSlots(config Config) int { return min(mailConcurrency, config.Concurrency) }

// A job that waits for its route keeps its worker, so only jobs with the same choice of routes may share a queue.
// Each brand has one. Where its routes differ by country, that queue only sorts jobs into a lane for each choice.
func addQueues(queues map[string]river.QueueConfig, config Config) {
	for brand := range config.Routes.Brands {
		queues[rivertable.BrandQueue(brand)] = river.QueueConfig{MaxWorkers: config.Concurrency, FetchPollInterval: poll}
		for _, choice := range config.Routes.Choices(brand) {
			queues[lane(config.Routes, brand, choice)] = river.QueueConfig{MaxWorkers: workers(config, choice), FetchPollInterval: poll}
		}
	}
	// Each route's slots bound its notices in doubt, so one route cannot fill these.
	queues[rivertable.RetryQueue] = river.QueueConfig{MaxWorkers: min(config.Concurrency*len(config.Routes.Routes), river.QueueNumWorkersMax), FetchPollInterval: poll}
	// This is worked even where mail is not set up, so that a notice on it can say what it lacks.
	mails := river.QueueConfig{MaxWorkers: mailSlots(config), FetchPollInterval: poll}
	if config.Mail == nil {
		mails.FetchPollInterval = idlePoll
	}
	queues[rivertable.MailQueue] = mails
	if config.Replica != "" {
		queues[installation.OwnQueue(rivertable.RetryQueue, config.Replica)] = river.QueueConfig{MaxWorkers: config.Concurrency, FetchPollInterval: idlePoll}
		if config.Mail != nil {
			queues[installation.OwnQueue(rivertable.MailQueue, config.Replica)] = river.QueueConfig{MaxWorkers: passedMails, FetchPollInterval: idlePoll}
		}
	}
}

// lane returns the queue on which the brand's jobs with that choice of routes wait.
func lane(routes routing.Table, brand string, choice []*routing.Route) string {
	if !routes.SplitsByCountry(brand) {
		return rivertable.BrandQueue(brand)
	}
	return rivertable.LaneQueue(brand, routing.Names(choice))
}

// queueOf is lane for one notice.
func queueOf(routes routing.Table, e *lifecycle.Entry, choice []*routing.Route) string {
	if !routes.SplitsByCountry(e.Brand) {
		return rivertable.PendingQueueOf(e)
	}
	return lane(routes, e.Brand, choice)
}

// workers is at most what the fastest of the routes can start soon. More would only fetch jobs to put them back.
func workers(config Config, choice []*routing.Route) int {
	soon := (config.Ledger.Timing().AttemptTimeout + time.Second).Seconds()
	fastest := 0.0
	for _, route := range choice {
		rate := math.Inf(1)
		for _, limit := range []float64{config.Rate, route.Rate} {
			if limit > 0 {
				rate = min(rate, limit)
			}
		}
		fastest = max(fastest, rate)
	}
	return int(min(float64(config.Concurrency), math.Ceil(fastest*soon)))
}
