package simulator

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// QueuedPlace is where Twilio's lists put the messages that have no date_sent yet.
// Twilio sorts by date_sent, and does not say where those go.
type QueuedPlace string

const (
	// QueuedInPlace lists every message in the order of its creation. It is the default.
	QueuedInPlace QueuedPlace = ""
	// QueuedFirst and QueuedLast sort by date_sent, with the queued messages at that end.
	QueuedFirst QueuedPlace = "first"
	QueuedLast  QueuedPlace = "last"
)

// SetQueuedPlace chooses the order of Twilio's lists.
func (s *Simulator) SetQueuedPlace(place QueuedPlace) {
	s.update(func() { s.switches.queuedPlace = place })
}

// rank orders a list, highest first. The later position in the log wins a tie.
func (p QueuedPlace) rank(rec *record) int64 {
	switch {
	case p == QueuedInPlace:
		return 0
	case !rec.SentAt.IsZero():
		return rec.SentAt.UnixNano()
	case p == QueuedFirst:
		return math.MaxInt64
	}
	return math.MinInt64
}

// search selects one page of the log, newest first.
type search struct {
	protocol Protocol
	to       string
	tags     []Tag
	matches  func(*record) bool
	queued   QueuedPlace
	// cursor names the row that ended the previous page, and its rank at the time. Unlike an
	// offset, it holds its place while new messages arrive.
	cursor string
	size   int
}

type page struct {
	messages []shownMessage
	size     int
	// next is the cursor of the next page, if there is one.
	next string
}

// searchLocked reports false if the search's cursor is unknown.
func (s *Simulator) searchLocked(q search) (page, bool) {
	candidates, ok := s.candidatesLocked(q)
	if s.switches.listHidden {
		candidates = nil
	}
	found := page{size: min(q.size, cmp.Or(s.opts.MaxPageSize, q.size))}
	var last *record
	for _, rec := range slices.Backward(candidates) {
		lacksTag := slices.ContainsFunc(q.tags, func(tag Tag) bool { return !slices.Contains(rec.Tags, tag) })
		otherNumber := q.to != "" && s.switches.loggedTo(rec.Message) != q.to
		if rec.Protocol != q.protocol || rec.unlisted || s.isDeletedLocked(rec) || otherNumber || lacksTag || !q.matches(rec) {
			continue
		}
		if len(found.messages) == found.size {
			found.next = last.ID
			if q.queued != QueuedInPlace {
				found.next += "." + strconv.FormatInt(q.queued.rank(last), 10)
			}
			break
		}
		found.messages, last = append(found.messages, s.shownLocked(rec.Message)), rec
	}
	return found, ok
}

// candidatesLocked returns the records behind the cursor, in the reverse of the list's order.
func (s *Simulator) candidatesLocked(q search) ([]*record, bool) {
	candidates := s.log
	if len(q.tags) > 0 {
		candidates = s.byTag[q.tags[0]]
	} else if q.to != "" {
		candidates = s.byPhone[handset(q.to)]
	}
	if q.queued != QueuedInPlace {
		candidates = slices.SortedStableFunc(slices.Values(candidates), func(a, b *record) int {
			return cmp.Compare(q.queued.rank(a), q.queued.rank(b))
		})
	}
	if q.cursor == "" {
		return candidates, true
	}
	id, rankText, _ := strings.Cut(q.cursor, ".")
	rank, err := strconv.ParseInt(cmp.Or(rankText, "0"), 10, 64)
	last := s.byID[id]
	if last == nil || err != nil {
		return nil, false
	}
	end, _ := slices.BinarySearchFunc(candidates, last, func(rec, last *record) int {
		return cmp.Or(cmp.Compare(q.queued.rank(rec), rank), cmp.Compare(rec.position, last.position))
	})
	return candidates[:end], true
}
