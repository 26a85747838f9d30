package audit

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const shipped = "Your order has shipped."

func hour(h int) time.Time { return time.Date(2026, 3, 1, h, 0, 0, 0, time.UTC) }

func byText(id string, at int) gateway.Logged {
	return gateway.Logged{Receipt: gateway.Receipt{MessageID: id}, CreatedAt: hour(at), Matches: func(_, text string) bool {
		return gateway.Fingerprint(text) == gateway.Fingerprint(shipped)
	}}
}

func byKey(id string, at int, noticeID string) gateway.Logged {
	message := byText(id, at)
	message.Matches = func(key, _ string) bool { return key == gateway.Key(noticeID) }
	return message
}

func dropped(message gateway.Logged) gateway.Logged {
	message.Receipt.State = notice.Undelivered
	return message
}

type trait func(*candidate)

// offered is a notice that was offered again at noon, while sending is paused.
func offered(id string, traits ...trait) *candidate {
	c := &candidate{Entry: &lifecycle.Entry{ID: id, Text: shipped, State: notice.Pending, Paused: true}, times: timeline{Arrived: hour(12)}}
	for _, apply := range traits {
		apply(c)
	}
	return c
}

func occurred(at int) trait { return func(c *candidate) { c.times.Occurred = hour(at) } }
func linked(c *candidate)   { c.Text += " https://shop.example/" + c.ID }
func unpaused(c *candidate) { c.Paused = false }
func closed(reason notice.Reason, at int) trait {
	return func(c *candidate) { c.State, c.Reason, c.times.Closed = notice.NotSent, reason, hour(at) }
}

func postedAt(at int, state notice.State) trait {
	return func(c *candidate) {
		if c.State, c.FirstPost, c.LastPost = state, hour(at), hour(at); state == notice.Delivered {
			c.MessageID = "own"
		}
	}
}

func TestWhoseMessageItIs(t *testing.T) {
	t.Parallel()
	type (
		messages = []gateway.Logged
		notices  = []*candidate
	)
	atNine := func() messages { return messages{byText("m", 9)} }
	for name, c := range map[string]struct {
		messages messages
		notices  notices
		assign   string
		want     []string
	}{
		"offered again after its message": {atNine(), notices{offered("a")}, "", []string{"m pending a"}},
		"expired since":                   {atNine(), notices{offered("a", closed(notice.Expired, 13))}, "", []string{"m not_sent a"}},
		"sent though canceled":            {atNine(), notices{offered("a", closed(notice.Canceled, 8))}, "", []string{"m not_sent a"}},
		"in doubt":                        {atNine(), notices{offered("a", postedAt(9, notice.Unconfirmed))}, "", []string{"m in_doubt a"}},
		"sent twice":                      {atNine(), notices{offered("a", postedAt(12, notice.Delivered))}, "", []string{"m duplicate a"}},
		"an older text, with no restore":  {atNine(), notices{offered("a", unpaused)}, "", []string{"m unclear a"}},
		"older than the shipment":         {atNine(), notices{offered("a", occurred(11))}, "", []string{"m unclear a"}},
		"older than a sent notice's shipment": {
			atNine(), notices{offered("a", occurred(11), postedAt(12, notice.Delivered))}, "", nil},
		"absent, with a twin waiting": {
			atNine(), notices{offered("b"), offered("a", postedAt(9, notice.NotSent), closed(notice.Absent, 10))}, "", []string{"m wrong_absent a"}},
		"a twin sent after the first was closed as absent": {
			atNine(), notices{offered("a", postedAt(7, notice.NotSent), closed(notice.Absent, 8)), offered("b")}, "", []string{"m pending b"}},
		"two messages for one notice": {
			messages{byText("n", 10), byText("m", 9)}, notices{offered("a")}, "", []string{"m pending a", "n duplicate a"}},
		"equal twins and one message": {atNine(), notices{offered("a"), offered("b")}, "", []string{"m pending a"}},
		"twins offered in the wrong order": {
			messages{byText("n", 10), byText("m", 9)}, notices{offered("b", linked, occurred(10)), offered("a", linked, occurred(9))}, "",
			[]string{"m pending a", "n pending b"}},
		"a twin that shipped later": {
			atNine(), notices{offered("b", linked, occurred(11)), offered("a", linked)}, "", []string{"m pending a"}},
		"twins that differ in a link":  {atNine(), notices{offered("a", linked), offered("b", linked)}, "", []string{"m unclear a"}},
		"the operator assigns it":      {atNine(), notices{offered("a", linked), offered("b", linked)}, "b", []string{"m pending b"}},
		"the operator mistypes the id": {atNine(), notices{offered("a", linked), offered("b", linked)}, "c", []string{"m unclear a"}},
		"a twin canceled before":       {atNine(), notices{offered("a", closed(notice.Canceled, 8)), offered("b")}, "", []string{"m pending b"}},
		"a twin canceled since":        {atNine(), notices{offered("a", closed(notice.Canceled, 13)), offered("b")}, "", []string{"m unclear a"}},
		"a twin sent before the backup": {
			atNine(), notices{offered("a", linked, postedAt(8, notice.Delivered)), offered("b", linked)}, "", []string{"m pending b"}},
		"a twin sent again before the pause": {
			atNine(), notices{offered("a", linked, postedAt(12, notice.Delivered)), offered("b", linked)}, "", []string{"m unclear b"}},
		"a canceled twin hides no duplicate": {
			atNine(), notices{offered("a", closed(notice.Canceled, 8)), offered("b", postedAt(9, notice.Delivered))}, "", []string{"m duplicate b"}},
		"a mistyped id with no rival": {atNine(), notices{offered("a")}, "c", []string{"m unclear a"}},
		"a failed message and its resend": {
			messages{dropped(byText("m", 9)), byText("n", 10)}, notices{offered("a")}, "", []string{"n pending a", "m duplicate a"}},
		"a key outranks every time": {
			messages{byKey("m", 9, "b")}, notices{offered("a"), offered("b", unpaused, occurred(11))}, "", []string{"m pending b"}},
	} {
		var got []string
		for _, v := range judge(c.messages, c.notices, map[string]string{"m": c.assign}) {
			if v.owner != nil {
				got = append(got, fmt.Sprint(v.MessageID, " ", v.Kind, " ", v.NoticeID))
			}
		}
		require.Equal(t, c.want, got, name)
	}
}

func TestEveryMessageOfEqualTwinsIsAdoptedOnceInAnyOrder(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var messages []gateway.Logged
		var notices []*candidate
		for i := range rapid.IntRange(1, 6).Draw(t, "twins") {
			id, at := fmt.Sprint(i), rapid.IntRange(1, 9).Draw(t, "shipped")
			notices = append(notices, offered(id, occurred(at)))
			if rapid.Bool().Draw(t, "sent") {
				messages = append(messages, byText(id, at+rapid.IntRange(0, 2).Draw(t, "delay")))
			}
		}
		var adopters []string
		for _, v := range judge(rapid.Permutation(messages).Draw(t, "log"), notices, nil) {
			require.Equal(t, Pending, v.Kind)
			require.False(t, v.CreatedAt.Before(v.owner.times.Occurred))
			require.False(t, slices.Contains(adopters, v.NoticeID))
			adopters = append(adopters, v.NoticeID)
		}
		require.Len(t, adopters, len(messages))
	})
}
