package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/notice"
)

type verdict struct {
	Finding
	message gateway.Logged
	owner   *candidate
}

// hearing shares one phone's unowned messages among its notices. It does no I/O.
type hearing struct {
	messages []gateway.Logged
	notices  []*candidate
	fits     []map[*candidate]fit // By message.
	owners   []*candidate         // By message.
	// taken holds the message id that each notice has, or has been given.
	taken map[*candidate]string
}

// judge gives each notice at most one message. A false adoption loses a text and a missed one sends
// it twice, so where the choice matters to the customer and the evidence does not make it, it is Unclear.
// A message that is no notice's gets no verdict.
func judge(messages []gateway.Logged, notices []*candidate, assigned map[string]string) []verdict {
	slices.SortFunc(messages, func(a, b gateway.Logged) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.Receipt.MessageID, b.Receipt.MessageID))
	})
	slices.SortStableFunc(notices, func(a, b *candidate) int { return a.turn().Compare(b.turn()) })
	h := hearing{messages: messages, notices: notices, owners: make([]*candidate, len(messages)), taken: map[*candidate]string{}}
	for _, message := range messages {
		fits, assignedTo := map[*candidate]fit{}, assigned[message.Receipt.MessageID]
		// A mistyped assignment must not make a finding vanish.
		if h.first(func(c *candidate) bool { return c.ID == assignedTo && matches(message, c.Entry) }) == nil {
			assignedTo = ""
		}
		for _, c := range notices {
			h.taken[c] = c.MessageID
			if f := c.fit(message, assignedTo); f != noFit {
				fits[c] = f
			}
		}
		h.fits = append(h.fits, fits)
	}
	for _, level := range []fit{certain, posted, possible, tooLate} {
		for m := range messages {
			// A notice that had closed must not hide a duplicate.
			if h.owners[m] == nil && (level != tooLate || h.alreadySent(m) == nil) {
				h.award(m, level)
			}
		}
	}
	var verdicts []verdict
	for m, message := range messages {
		if owner, kind, detail := h.explain(m); owner != nil {
			verdicts = append(verdicts, verdict{message: message, owner: owner, Finding: Finding{
				Kind: kind, NoticeID: owner.ID, MessageID: message.Receipt.MessageID, CreatedAt: message.CreatedAt.UTC(), Detail: detail,
			}})
		}
	}
	return verdicts
}

// award gives the message to the first free notice that fits that well or, of those posted, to the nearest.
func (h *hearing) award(m int, level fit) {
	at := h.messages[m].CreatedAt
	for _, c := range h.notices {
		if best := h.owners[m]; h.taken[c] == "" && h.fits[m][c] == level &&
			(best == nil || level == posted && at.Sub(c.FirstPost).Abs() < at.Sub(best.FirstPost).Abs()) {
			h.owners[m] = c
		}
	}
	if owner := h.owners[m]; owner != nil {
		h.taken[owner] = h.messages[m].Receipt.MessageID
	}
}

func (h *hearing) first(meets func(*candidate) bool) *candidate {
	if i := slices.IndexFunc(h.notices, meets); i >= 0 {
		return h.notices[i]
	}
	return nil
}

func (h *hearing) alreadySent(m int) *candidate {
	return h.first(func(c *candidate) bool { return h.taken[c] != "" && h.fits[m][c] >= possible })
}

func (h *hearing) explain(m int) (*candidate, Kind, string) {
	owner, fits, at := h.owners[m], h.fits[m], h.messages[m].CreatedAt
	if owner == nil {
		if sent := h.alreadySent(m); sent != nil {
			return sent, Duplicate, "the notice's other message is " + h.taken[sent]
		}
		// An order service that offers a notice again may have worked those times out afresh.
		early := h.first(func(c *candidate) bool { return h.taken[c] == "" && c.State == notice.Pending && fits[c] == tooEarly })
		return early, Unclear, "the message is older than the notice's occurred_at or send_after"
	}
	if fits[owner] != possible {
		return owner, owner.kind(), ""
	}
	if rival := h.first(func(c *candidate) bool {
		if c.MessageID != "" {
			// It may have been offered again and posted again before the pause.
			return fits[c] == possible && c.Text != owner.Text && c.FirstPost.After(at.Add(skew))
		}
		return fits[c] == possible && h.taken[c] == "" && !owner.sameToCustomer(c)
	}); rival != nil {
		return owner, Unclear, "it fits " + rival.ID + " as well"
	}
	// Without a restore, this is an older text that happens to read the same.
	if owner.State == notice.Pending && !owner.Paused && at.Add(skew).Before(owner.arrivedAt) {
		return owner, Unclear, "the message is older than the notice; if a backup was restored, pause and audit again"
	}
	return owner, owner.kind(), ""
}
