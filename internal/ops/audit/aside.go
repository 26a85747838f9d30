package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A token reads all-<second>-<digest>. It stands for the unmatched messages up to that second, which are the ones
// that the operator saw. Later messages leave the token valid, and stay unexplained. Any other change makes it stale.
const tokenPrefix = "all-"

func isToken(word string) bool { return strings.HasPrefix(word, tokenPrefix) }

// token needs the messages in the order of oldestFirst.
func token(messages []Unmatched) string {
	digest := sha256.New()
	for _, message := range messages {
		digest.Write([]byte(message.MessageID + "\n"))
	}
	return fmt.Sprintf("%s%d-%x", tokenPrefix, messages[len(messages)-1].CreatedAt.Unix(), digest.Sum(nil)[:5])
}

// covered returns the messages that the token stands for, or none if it is stale.
func covered(typed string, messages []Unmatched) []Unmatched {
	secondText, _, _ := strings.Cut(strings.TrimPrefix(typed, tokenPrefix), "-")
	second, err := strconv.ParseInt(secondText, 10, 64)
	if later := slices.IndexFunc(messages, func(m Unmatched) bool { return m.CreatedAt.Unix() > second }); later >= 0 {
		messages = messages[:later]
	}
	if err != nil || len(messages) == 0 || token(messages) != typed {
		return nil
	}
	return messages
}

func oldestFirst(a, b Unmatched) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.MessageID, b.MessageID))
}

func namedMessages(setAside []string) map[string]bool {
	named := map[string]bool{}
	for _, word := range setAside {
		if !isToken(word) {
			named[word] = false
		}
	}
	return named
}

// checkNamed refuses a mistyped id before anything changes: the message that was meant could otherwise be adopted.
func (a *auditor) checkNamed() error {
	for _, id := range slices.Sorted(maps.Keys(a.named)) {
		switch {
		case a.options.Assign[id] != "":
			return fmt.Errorf("%q cannot be both set aside and assigned", id)
		case !a.named[id]:
			return fmt.Errorf("%q cannot be set aside: the log shows no such message since then, or a notice owns it", id)
		}
	}
	return nil
}

// explainUnmatched stores what the operator has set aside, and reports the rest as unexplained.
func (a *auditor) explainUnmatched(ctx context.Context) error {
	slices.SortFunc(a.unmatched, oldestFirst)
	a.unmatched = slices.CompactFunc(a.unmatched, func(a, b Unmatched) bool { return a.MessageID == b.MessageID })
	if err := a.storeAsides(ctx); err != nil {
		return err
	}
	asides, err := a.sql.asides(ctx, unmatchedIDs(a.unmatched))
	if err != nil {
		return err
	}
	for _, message := range a.unmatched {
		if asides[message.MessageID] != notAside {
			a.report.SetAside++
			continue
		}
		a.report.Unexplained = append(a.report.Unexplained, message)
		if a.Numbers.ControlPrefix(message.To) != "+" {
			a.report.Rewritten++
		}
	}
	if len(a.report.Unexplained) > 0 {
		a.report.SetAsideToken = token(a.unmatched)
	}
	return nil
}

func (a *auditor) storeAsides(ctx context.Context) error {
	for _, word := range a.options.SetAside {
		if !isToken(word) {
			continue
		}
		seen := covered(word, a.unmatched)
		if seen == nil {
			// A duplicate that is named beside the token was not among the unmatched when that was printed.
			seen = covered(word, slices.DeleteFunc(slices.Clone(a.unmatched), func(m Unmatched) bool { return a.named[m.MessageID] }))
		}
		if seen == nil {
			a.report.StaleToken = true
		} else if err := a.sql.setAside(ctx, unmatchedIDs(seen), asideInBulk, a.options.By); err != nil {
			return err
		}
	}
	if len(a.named) == 0 {
		return nil
	}
	return a.sql.setAside(ctx, slices.Collect(maps.Keys(a.named)), asideByName, a.options.By)
}

func unmatchedIDs(messages []Unmatched) []string {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.MessageID
	}
	return ids
}
