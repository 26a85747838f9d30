package demo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

// table sets each answer beside what the phone received. Its error names each disagreement.
func (s *stage) table(chains [][]ledger.Record) (err error) {
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nNOTICE\tWHAT HAPPENED\tPOSTS\tTHE LEDGER SAYS\tTHE PHONE GOT")
	for i, scene := range s.scenes {
		texts := s.sim.Texts(scene.phone)
		var outcomes []string
		for _, record := range chains[i] {
			outcomes = append(outcomes, outcome(record.State, record.Reason))
		}
		answer, got := strings.Join(outcomes, ", then "), fmt.Sprintf("%d texts", len(texts))
		if len(texts) < 2 {
			got = []string{"nothing", "1 text"}[len(texts)]
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", scene.id, scene.story, len(s.sim.Posts(scene.phone)), answer, got)
		// Only the last notice of a chain may have a message.
		last := len(chains[i]) - 1
		if !agree(chains[i][last], texts) || slices.ContainsFunc(chains[i][:last], func(r ledger.Record) bool { return !agree(r, nil) }) {
			err = errors.Join(err, fmt.Errorf("the ledger and the phone disagree: %s is %s, and the phone got %s", scene.id, answer, got))
		}
	}
	return errors.Join(err, table.Flush())
}

func agree(record ledger.Record, texts []simulator.Message) bool {
	switch {
	case record.State.InDoubt():
		return len(texts) <= 1
	case record.MessageID == "":
		return len(texts) == 0
	}
	return len(texts) == 1 && texts[0].ID == record.MessageID &&
		(record.State == notice.Accepted || string(record.State) == texts[0].Status)
}
