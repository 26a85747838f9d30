package metrics

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/report"
)

var (
	dayReplies    = describe("brand_day_replies", "The replies to the brand in the last day, by what they asked for.", "brand", "kind")
	unreadSenders = describe("unread_reply_senders", "Senders whose replies could not be read from the gateway's log at the last try.")
	unreadSince   = describe("unread_replies_timestamp_seconds", "Since when the first of those senders has been unreadable.")
	optedOut      = describe("brand_opted_out_numbers", "Numbers that the brand may not text, counted every five minutes.", "brand")
)

// recountEvery spares the database, because counting reads every opt-out.
const recountEvery = 5 * time.Minute

// optOutCount is the last count of opt-outs. Scrapes share one read at a time, so it needs no lock.
type optOutCount struct {
	// byBrand is nil if the count failed.
	byBrand map[string]int64
	at      time.Time
}

func (m *Metrics) countOptOuts(ctx context.Context) map[string]int64 {
	if m.config.OptOuts != nil && time.Since(m.optOuts.at) >= recountEvery {
		byBrand, err := m.config.OptOuts(ctx)
		if err != nil {
			byBrand = nil
			m.config.Log.Warn("a scrape could not count the opt-outs", zap.Error(err))
		}
		m.optOuts = optOutCount{byBrand, time.Now()}
	}
	return m.optOuts.byBrand
}

func (g gauges) replies(status report.Status, optOuts map[string]int64) {
	for _, brand := range status.Brands {
		g.count(dayReplies, brand.Replies.Stop, brand.Name, "stop")
		g.count(dayReplies, brand.Replies.Start, brand.Name, "start")
		g.count(dayReplies, brand.Replies.Other, brand.Name, "other")
		if optOuts != nil {
			g.count(optedOut, optOuts[brand.Name], brand.Name)
		}
	}
	g.count(unreadSenders, status.Replies.UnreadSenders)
	g.instant(unreadSince, status.Replies.UnreadSince)
}
