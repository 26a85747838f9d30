package chaos

import (
	"fmt"

	"github.com/sendonce/sendonce/internal/lookup"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// This file judges the one brand that has a daily limit.

const (
	cappedBrand = "capped"
	dailyLimit  = 10
	// cappedSender is that brand's alone, so that no STOP to another brand is also its.
	cappedSender = "+18665550100"
)

// waitsAtLimit reports whether the answer is one that stays open when the run ends.
func waitsAtLimit(answer readback.Record) bool {
	return answer.Brand == cappedBrand && answer.State == notice.Pending && answer.Reason == notice.WaitDailyLimit
}

// judgeDay allows a tenth more than the limit, and a wait only once the limit is used up. A forgotten text counts only once its notice has found it.
func (v *Verdict) judgeDay(e Evidence) {
	var sent, remembered int
	for _, message := range e.Messages {
		if message.From == cappedSender && !lookup.IsCanary(noticeOf(message)) {
			if sent++; e.rollbackOf(message.CreatedAt) == nil {
				remembered++
			}
		}
	}
	const most = dailyLimit + dailyLimit/10
	if remembered > most {
		v.Unwanted = append(v.Unwanted, Finding{cappedBrand, fmt.Sprintf("the brand sent %d texts, with a daily limit of %d", sent, dailyLimit)})
	} else {
		v.Remains.PastLimit += max(sent-most, 0)
	}
	for id, answer := range e.Answers {
		if waitsAtLimit(answer) && sent < dailyLimit {
			v.False = append(v.False, Finding{id, "it waits at a daily limit that has not been reached"})
		}
	}
}
