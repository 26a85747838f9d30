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
	// owner is nil for a message that is no notice's.
	owner *candidate
	// textedTwice is set for a duplicate, unless one of the two messages failed.
	textedTwice bool
}

// hearing shares one phone's unowned messages among its notices. It does no I/O.
type hearing struct {
	messages []gateway.Logged
	notices  []*candidate
	fits     []map[*candidate]fit // By message.
	owners   []*candidate         // By message.
	// taken holds the message that each notice has, or has been given.
	taken map[*candidate]gateway.Receipt
}

// judge gives each notice at most one message. A false adoption loses a text and a missed one sends it twice.
// So a message is Unclear if the choice matters to the customer and the evidence does not settle it.
func judge(messages []gateway.Logged, notices []*candidate, assigned map[string]string) []verdict {
	slices.SortFunc(messages, func(a, b gateway.Logged) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.Receipt.MessageID, b.Receipt.MessageID))
	})
	// If there are more messages than free notices, failed messages go last. Adopting a failed one could cause a resend.
	if free := slices.DeleteFunc(slices.Clone(notices), func(c *candidate) bool { return c.MessageID != "" }); len(messages) > len(free) {
		messages = slices.Concat(
			slices.DeleteFunc(slices.Clone(messages), failed),
			slices.DeleteFunc(slices.Clone(messages), func(m gateway.Logged) bool { return !failed(m) }))
	}
	slices.SortStableFunc(notices, func(a, b *candidate) int { return a.turn().Compare(b.turn()) })
	h := hearing{messages: messages, notices: notices, owners: make([]*candidate, len(messages)), taken: map[*candidate]gateway.Receipt{}}
	misassigned := make([]bool, len(messages))
	for m, message := range messages {
		fits, assignedTo := map[*candidate]fit{}, assigned[message.Receipt.MessageID]
		// A mistyped assignment must neither make a finding vanish nor give the message to another notice.
		if assignedTo != "" && h.first(func(c *candidate) bool { return c.ID == assignedTo && c.matches(message) }) == nil {
			assignedTo, misassigned[m] = "", true
		}
		for _, c := range notices {
			h.taken[c] = gateway.Receipt{MessageID: c.MessageID, State: c.State}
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
	verdicts := make([]verdict, len(messages))
	for m := range messages {
		verdicts[m] = h.verdict(m, misassigned[m])
	}
	return verdicts
}

func failed(message gateway.Logged) bool { return message.Receipt.State == notice.Undelivered }

func (h *hearing) verdict(m int, misassigned bool) verdict {
	message := h.messages[m]
	owner, kind, detail := h.explain(m)
	if owner == nil {
		return verdict{message: message}
	}
	if misassigned {
		kind, detail = Unclear, "it does not match the notice that it was assigned to"
	}
	return verdict{
		message: message, owner: owner,
		textedTwice: kind == Duplicate && !failed(message) && h.taken[owner].State != notice.Undelivered,
		Finding:     Finding{Kind: kind, NoticeID: owner.ID, MessageID: message.Receipt.MessageID, CreatedAt: message.CreatedAt.UTC(), Detail: detail},
	}
}

// award gives the message to the first free notice that fits at that level. At the level posted, the nearest post in time wins.
func (h *hearing) award(m int, level fit) {
	at := h.messages[m].CreatedAt
	for _, c := range h.notices {
		if best := h.owners[m]; h.isFree(c) && h.fits[m][c] == level &&
			(best == nil || level == posted && at.Sub(c.FirstPost).Abs() < at.Sub(best.FirstPost).Abs()) {
			h.owners[m] = c
		}
	}
	if owner := h.owners[m]; owner != nil {
		h.taken[owner] = h.messages[m].Receipt
	}
}

func (h *hearing) isFree(c *candidate) bool { return h.taken[c].MessageID == "" }

func (h *hearing) first(meets func(*candidate) bool) *candidate {
	if i := slices.IndexFunc(h.notices, meets); i >= 0 {
		return h.notices[i]
	}
	return nil
}

func (h *hearing) alreadySent(m int) *candidate {
	return h.first(func(c *candidate) bool { return !h.isFree(c) && h.fits[m][c] >= possible })
}

func (h *hearing) explain(m int) (*candidate, Kind, string) {
	owner, fits, at := h.owners[m], h.fits[m], h.messages[m].CreatedAt
	if owner == nil {
		if sent := h.alreadySent(m); sent != nil {
			return sent, Duplicate, "the notice's other message is " + h.taken[sent].MessageID
		}
		// An order service that offers a notice again may have worked those times out afresh.
		early := h.first(func(c *candidate) bool { return h.isFree(c) && c.State == notice.Pending && fits[c] == tooEarly })
		return early, Unclear, "the message is older than the notice's occurred_at or send_after"
	}
	if fits[owner] != possible {
		return owner, owner.kind(), ""
	}
	if rival := h.first(func(c *candidate) bool {
		if c.MessageID != "" {
			// A notice that has a message may own this older one too, if it was offered and posted again after a restore.
			return fits[c] == possible && c.Text != owner.Text && c.FirstPost.After(at.Add(skew))
		}
		return fits[c] == possible && h.isFree(c) && !owner.sameToCustomer(c)
	}); rival != nil {
		return owner, Unclear, "it fits " + rival.ID + " as well"
	}
	// Sending is not paused or halted, so nothing suggests a restore. The message may be an older text that happens to read the same.
	if owner.State == notice.Pending && !owner.Paused && owner.Halt != notice.WaitMoved && at.Add(skew).Before(owner.times.Arrived) {
		return owner, Unclear, "the message is older than the notice"
	}
	return owner, owner.kind(), ""
}
