package alarm

import (
	"fmt"
	"slices"

	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

const (
	// FloodFactor is how many times its busiest day a brand must send to page. A sale stays below it.
	FloodFactor = 5
	// FloodFloor keeps a small shop's good day from paging.
	FloodFloor = 1000
)

// volume judges how much the brand sends. A brand with a daily limit is judged only by that.
func (j *judge) volume(brand report.BrandStatus) {
	switch v := brand.Volume; {
	case v.AtLimit() && brand.DueInAll > 0:
		j.raiseFor(brand, DailyLimit, "sendonce list --state pending --reason daily_limit",
			fmt.Sprintf("The daily limit of %d is reached, with %s waiting. Cancel them if they are a mistake, or else raise the limit.", v.Limit, count(brand.DueInAll, "notice")),
			Selection{State: notice.Pending, Reason: notice.WaitDailyLimit})
	case v.Limit == 0 && v.Busiest > 0 && v.Sent >= max(FloodFactor*v.Busiest, FloodFloor):
		j.raiseFor(brand, UnusualVolume, "sendonce list", fmt.Sprintf(
			"%s went in 24 hours, where the busiest of the last thirty days had %d. Sending goes on, because no daily limit is set.", count(v.Sent, "message"), v.Busiest))
	}
}

// mailAwaitsALimit reports whether a daily limit, which pages by itself, can be why no mail goes.
func (j *judge) mailAwaitsALimit() bool {
	return slices.ContainsFunc(j.Brands, func(b report.BrandStatus) bool { return b.Volume.AtLimit() && b.DueInAll > b.Due })
}
