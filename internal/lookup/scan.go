package lookup

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// Sought is a message that a scan looks for. Finding it on a page saves a read of that message alone.
type Sought struct {
	PostedAt time.Time
	// Due is set if that read would be made now. A scan goes on only for these.
	Due bool
}

// Scan is a read of the log from its newest page back, for many messages at once. It never shows that one is absent.
type Scan struct {
	Budget *Budget
	// From, if set, leaves the messages of other senders out of the pages.
	From string
	// Sought holds the messages under names of the caller's choice. Take deletes those that it finds.
	Sought map[string]Sought
	// Take uses one page, and returns how many single reads that has saved.
	Take func(context.Context, []gateway.Logged) (saved int, err error)
}

// Worth reports whether the scan is likely to take fewer requests than the single reads would.
func (f Finder) Worth(scan Scan) bool {
	_, paged := f.Gateway.(gateway.LogPager)
	return paged && len(scan.Sought) >= leastSought && scan.due() > 0 && scan.Budget.affords(len(scan.Sought))
}

// Scan reads pages for as long as they are worth it. It returns how far back it has read the log.
func (f Finder) Scan(ctx context.Context, scan Scan) (reached time.Time, err error) {
	pager, paged := f.Gateway.(gateway.LogPager)
	if reached = time.Now(); !paged || len(scan.Sought) == 0 {
		return reached, nil
	}
	since := scan.postTimes()[0].Add(-lifecycle.ClockMargin)
	for cursor, fruitless := "", 0; ; {
		pageCtx, cancel := f.bound(ctx)
		page, next, err := pager.LogPage(pageCtx, scan.From, since, cursor)
		cancel()
		saved := 0
		if err == nil && len(page) > 0 {
			saved, err = scan.Take(ctx, page)
			reached = page[len(page)-1].CreatedAt
		}
		if scan.Budget.readPage(saved); err != nil {
			return reached, err
		}
		if fruitless++; saved > 1 {
			fruitless = 0
		}
		if cursor = next; next == "" {
			return since, nil
		}
		left := len(scan.Sought)
		if scan.due() < 2 || fruitless*leastSought > left || !scan.Budget.affords(left) && !scan.near(page) {
			return reached, nil
		}
	}
}

func (s Scan) due() (count int) {
	for _, sought := range s.Sought {
		if sought.Due {
			count++
		}
	}
	return count
}

// postTimes returns when the sought messages were posted, oldest first.
func (s Scan) postTimes() (times []time.Time) {
	for sought := range maps.Values(s.Sought) {
		times = append(times, sought.PostedAt)
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// near reports whether, at the pace of the last page, half of what is sought lies only a few pages further back.
func (s Scan) near(page []gateway.Logged) bool {
	if len(page) == 0 {
		return false
	}
	// A log may give only whole seconds, so each span of time is rounded against reading more pages.
	newest, oldest := page[0].CreatedAt, page[len(page)-1].CreatedAt
	perPage := newest.Sub(oldest) - time.Second
	if perPage <= 0 {
		return false
	}
	times := s.postTimes()
	ahead := oldest.Sub(times[len(times)/2]) + time.Second
	return ahead >= 0 && leastSought*int(1+ahead/perPage) <= len(times)/2
}
