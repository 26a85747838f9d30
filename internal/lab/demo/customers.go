package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/readback"
)

// answer has each customer reply whose text has come, and reports whether the ledger has heard them all.
// A reply counts once it has been told of, so that what follows from it is told later.
func (s *stage) answer(ctx context.Context, chains [][]readback.Record) (heard bool, err error) {
	heard = true
	for i, scene := range s.scenes {
		if scene.reply == "" {
			continue
		}
		if len(s.sim.Replies(scene.phone)) == 0 && chains[i][len(chains[i])-1].MessageID != "" && len(s.sim.Received(scene.phone)) > 0 {
			if _, err := s.sim.Reply(simulator.Inbound{From: scene.phone, Body: scene.reply}); err != nil {
				return false, err
			}
		}
		page, err := customer.Of(s.service.Ledger()).Replies(ctx, customer.ReplyFilter{From: scene.phone}, followed, "")
		if err != nil {
			return false, err
		}
		heard = heard && slices.ContainsFunc(page.Replies, func(r customer.Reply) bool {
			return r.Text == scene.reply && lifecycle.OriginalID(r.NoticeID) == scene.id && s.told[r.ID] > 0
		})
	}
	return heard, nil
}

// newReplies returns a line for each reply that has not been told of.
func (s *stage) newReplies(ctx context.Context) (lines []line, err error) {
	page, err := customer.Of(s.service.Ledger()).Replies(ctx, customer.ReplyFilter{}, followed, "")
	if err != nil {
		return nil, err
	}
	for _, reply := range slices.Backward(page.Replies) {
		if s.told[reply.ID] > 0 {
			continue
		}
		s.told[reply.ID]++
		words := map[gateway.Keyword]string{gateway.KeywordStop: " opts the number out.", gateway.KeywordStart: " opts it in again."}[reply.Keyword]
		// It is told as of now, because on Bird it waits in the log until the reconciler reads it.
		lines = append(lines, line{time.Now(), cmp.Or(reply.NoticeID, "customer"), "replied", fmt.Sprintf("%.40q%s", reply.Text, words)})
	}
	return lines, nil
}
