package console

import (
	"fmt"
	"strings"

	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

// chart is the last day as stacked bars. It is laid out in percentages, so that it
// fills any width while its labels keep their size.
type chart struct {
	Bars []bar
	// Top and Middle are the values of the grid lines.
	Top, Middle int64
	Totals      []share
	Total       int64
}

type bar struct {
	X, Width, Centre percent
	// Label is empty on most bars, to leave room on a phone.
	Label  string
	Title  string
	Blocks []block
	// Marked puts a dot above the bar.
	Marked bool
}

// slotBar places one of so many bars.
func slotBar(i, of int) bar {
	slot := 100 / percent(of)
	return bar{X: slot * (percent(i) + 0.17), Width: slot * 0.66, Centre: slot * (percent(i) + 0.5)}
}

type block struct {
	Class     string
	Y, Height percent
}

type share struct {
	State notice.State
	Count int64
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

const (
	labelEvery = 6
	// One failure among thousands must still be seen.
	thinnestBlock percent = 0.8
)

func shares(h report.Hour) []share {
	return []share{{notice.Delivered, h.Delivered}, {notice.Accepted, h.Accepted}, {notice.Undelivered, h.Undelivered}, {notice.NotSent, h.NotSent}}
}

func newChart(hours []report.Hour) chart {
	c := chart{Totals: shares(report.Hour{})}
	var busiest int64
	for _, hour := range hours {
		var sum int64
		for i, part := range shares(hour) {
			c.Totals[i].Count += part.Count
			sum += part.Count
		}
		busiest, c.Total = max(busiest, sum), c.Total+sum
	}
	c.Middle = roundUp((busiest + 1) / 2)
	c.Top = 2 * c.Middle

	for i, hour := range hours {
		b, start := slotBar(i, len(hours)), hour.Start.UTC().Format("15:04")
		if hour.Start.UTC().Hour()%labelEvery == 0 {
			b.Label = start
		}
		var counts []string
		y := percent(100)
		for _, part := range shares(hour) {
			if part.Count > 0 {
				height := max(100*percent(part.Count)/percent(c.Top), thinnestBlock)
				y -= height
				b.Blocks = append(b.Blocks, block{string(part.State), y, height})
				counts = append(counts, number(part.Count)+" "+strings.ToLower(label(part.State)))
			}
		}
		b.Title = start + " UTC: " + strings.Join(counts, ", ")
		c.Bars = append(c.Bars, b)
	}
	return c
}

// roundUp returns the least round number that is positive and at least n.
func roundUp(n int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, step := range []int64{1, 2, 3, 4, 5, 6, 8} {
			if step*scale >= n {
				return step * scale
			}
		}
	}
}
