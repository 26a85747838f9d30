package simulator

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Phone is one entry of GET /simulator/phones, which answers {"phones": [...]}.
type Phone struct {
	To      string    `json:"to"`
	Posts   int       `json:"posts"`
	Texts   []Message `json:"texts"`
	Replies []Message `json:"replies"`
}

// Conversation returns the texts and the replies together, oldest first.
func (p Phone) Conversation() []Message {
	return slices.SortedStableFunc(slices.Values(slices.Concat(p.Texts, p.Replies)), func(a, b Message) int {
		return a.CreatedAt.Compare(b.CreatedAt)
	})
}

// typedNumber reads a number from a query or a form, where a plus that was not escaped arrives as a space.
func typedNumber(typed string) string {
	return "+" + strings.Map(func(r rune) rune {
		if strings.ContainsRune("+ -().", r) {
			return -1
		}
		return r
	}, typed)
}

// phones returns the phone that the request names, or else all of them in order.
func (s *Simulator) phones(r *http.Request) []Phone {
	var numbers []string
	if to := r.URL.Query().Get("to"); to != "" {
		numbers = []string{typedNumber(to)}
	} else {
		s.mu.Lock()
		numbers = slices.Collect(maps.Keys(s.posts))
		for _, replies := range s.replies {
			numbers = append(numbers, replies[0].From)
		}
		s.mu.Unlock()
		slices.Sort(numbers)
		numbers = slices.Compact(numbers)
	}
	phones := make([]Phone, len(numbers))
	for i, to := range numbers {
		phones[i] = Phone{To: to, Posts: len(s.Posts(to)), Texts: s.Texts(to), Replies: s.Replies(to)}
	}
	return phones
}

func (s *Simulator) servePhones(w http.ResponseWriter, r *http.Request) {
	jsonAnswer(http.StatusOK, map[string][]Phone{"phones": s.phones(r)}).write(w)
}
