package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/notice"
)

// This file judges what one phone got across its offers.

// sameTextLimit is the default of SENDONCE_SAME_TEXT_LIMIT.
const sameTextLimit = 3

// told is an offer, with what became of it.
type told struct {
	Offer
	recipient
}

// phone holds one brand's offers to one number.
type phone []told

// judgePhone holds the limit, the parcels' order and the withdrawals against the texts, and the reasons that they gave against the other offers.
func (v *Verdict) judgePhone(e Evidence, all phone) {
	for _, t := range all {
		var same []simulator.Message
		var samePosted int
		var laterPosted bool
		for _, other := range all {
			if other.Parcel != t.Parcel {
				continue
			}
			if other.Text == t.Text && other.posted {
				same, samePosted = append(same, e.byRule(other.texts)...), samePosted+1
			}
			if t.Parcel != "" && occurred(other.Offer).After(occurred(t.Offer)) {
				laterPosted = laterPosted || other.posted
				v.heedOrder(e, t, other)
			}
		}
		if len(same) > sameTextLimit && slices.ContainsFunc(t.texts, func(text simulator.Message) bool { return text.ID == same[0].ID }) {
			v.heedLimit(e, t, same)
		}
		if reason := t.last.Reason; reason == notice.TooMany && samePosted < sameTextLimit || reason == notice.Replaced && !laterPosted {
			v.False = append(v.False, Finding{t.last.ID, "it is not_sent/" + string(reason) + ", and nothing gave cause for that"})
		}
		for _, text := range e.byRule(t.texts) {
			switch {
			case t.Withdrawn == nil || !text.CreatedAt.After(t.Withdrawn.After):
			case t.Withdrawn.lapsed(text.CreatedAt):
				v.Remains.BeforeRepeat++
			default:
				v.Unwanted = append(v.Unwanted, Finding{t.ID, "it was sent after its parcel was withdrawn"})
			}
		}
	}
}

// heedLimit is for a phone that got one text too often. A forgotten text counts only once its notice has found it.
func (v *Verdict) heedLimit(e Evidence, first told, same []simulator.Message) {
	remembered := slices.DeleteFunc(slices.Clone(same), func(text simulator.Message) bool { return e.rollbackOf(text.CreatedAt) != nil })
	if len(remembered) > sameTextLimit {
		v.Unwanted = append(v.Unwanted, Finding{first.ID, fmt.Sprintf("its phone got this very text %d times", len(same))})
	} else {
		v.Remains.PastLimit += len(same) - sameTextLimit
	}
}

// heedOrder fails a first post that came well after the text of a later notice about the parcel. A forgotten text can hold nothing back.
func (v *Verdict) heedOrder(e Evidence, earlier, later told) {
	for _, stale := range e.byRule(earlier.texts) {
		if e.Answers[noticeOf(stale)].Attempts == 1 && slices.ContainsFunc(later.texts, func(text simulator.Message) bool {
			return e.rollbackOf(text.CreatedAt) == nil && stale.CreatedAt.Sub(text.CreatedAt) > e.Grace
		}) {
			v.Unwanted = append(v.Unwanted, Finding{earlier.ID, "it was sent after a later notice about its parcel"})
		}
	}
}

// byRule leaves out the resends by hand, which these rules do not bind.
func (e Evidence) byRule(texts []simulator.Message) []simulator.Message {
	return slices.DeleteFunc(slices.Clone(texts), func(text simulator.Message) bool { return e.AutoResends == 0 && strings.Contains(noticeOf(text), "~") })
}

func occurred(offer Offer) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, string(offer.OccurredAt)) // The run dates every notice about a parcel.
	return at
}
