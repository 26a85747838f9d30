package explorer

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const (
	day = 24 * time.Hour

	untracked, tracked = `{"tracking": ""}`, `{"tracking": "1Z"}`
	trackedWords       = words + " Track it: 1Z"
)

func (w *world) shopSteps() (steps []step) {
	if w.parcel && w.withdrawnAt.IsZero() {
		steps = append(steps, step{"the shop withdraws the parcel", wishes, func(w *world) {
			if w.withdrawnAt = w.now; w.mirror != nil {
				w.mirror.withdraw()
			}
		}})
	}
	if w.shopify && w.row("a").Data == untracked {
		steps = append(steps, step{"Shopify tells of the tracking", 0, (*world).correct})
	}
	if len(w.jobs) == 0 && slices.ContainsFunc(w.rows, func(r row) bool { return w.waitsForTheDay(r.Entry) }) {
		steps = append(steps, step{"a day passes", 0, func(w *world) { w.wait(day + tick) }})
	}
	return steps
}

// correct is Shopify's door, with a newer webhook.
func (w *world) correct() {
	w.change("a", func(e *lifecycle.Entry) {
		if !w.has(postFixesWords) {
			e.Data, e.Text, e.Unsaved.Any = tracked, trackedWords, true
		} else if e.Amend(tracked, "{}", "Shopify"); e.Unrendered() {
			e.Render(trackedWords)
		}
	})
	if r := w.row("a"); r.Data == tracked {
		r.meant.text = r.Text
	}
}

// resembles reports whether the log has a message that no notice owns, and that may be this one's with other words.
func (w *world) resembles(e *lifecycle.Entry) bool {
	for i, m := range w.messages {
		if w.shopify && !w.keyed && !m.mail && m.to == e.To && m.text != e.Text && w.owner(messageID(i)) == nil {
			return w.has(alteredText)
		}
	}
	return false
}

func (w *world) countsToday(e *lifecycle.Entry) bool {
	if e.State.InDoubt() {
		return w.now.Sub(e.LastPost) < day && w.has(doubtCounts)
	}
	return e.MessageID != "" && w.now.Sub(e.ClosedAt) < day
}

func (w *world) sentToday() (sent int) {
	for _, r := range w.rows {
		if w.countsToday(r.Entry) {
			sent++
		}
	}
	return sent
}

// atDailyLimit reports whether the brand has used up its daily limit of one.
func (w *world) atDailyLimit() bool { return w.daily && w.has(dailyLimit) && w.sentToday() > 0 }

func (w *world) waitsForTheDay(e *lifecycle.Entry) bool {
	return e.State == notice.Pending && !e.ReadyAt.After(w.now) && w.atDailyLimit()
}

// judgeDay judges a message that is about to be made. An operator's word can take a message off the count.
func (w *world) judgeDay() {
	w.require(!w.daily || w.risked || !slices.ContainsFunc(w.messages, func(m message) bool { return w.now.Sub(m.at) < day }), pastDailyLimit)
}
