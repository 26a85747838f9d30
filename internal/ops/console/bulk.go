package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/notice"
)

// The confirmation's form names each notice that it counted, with its facts. So any replica can take it,
// nothing that arrives later is touched, and to send it twice changes nothing more.

const (
	maxBulk = 20_000
	// maxBulkFormBytes holds maxBulk of the longest ids.
	maxBulkFormBytes = 16 << 20
	// bulkTimeout leaves time to answer within the server's two minutes.
	bulkTimeout = 90 * time.Second
)

func (c *console) bulk(a operator.Bulk) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		f, err := readFilter(r.URL.Query())
		if err != nil {
			return err
		}
		words := strings.Fields(r.PostForm.Get("steps"))
		count := int64(len(words) / 2)
		if count == 0 || count > maxBulk || len(words)%2 != 0 || r.PostForm.Get("count") != number(count) {
			return errBadForm
		}
		var steps []operator.Step
		for step := range slices.Chunk(words, 2) {
			steps = append(steps, operator.Step{ID: step[0], Facts: lifecycle.Facts(step[1])})
		}
		ran, err := c.Actions.Run(r.Context(), a, steps, operatorName(r), nil)
		if err != nil {
			c.Log.Error("a bulk action was cut short", zap.String("action", a.Name), zap.Error(err))
		}
		acted := ran.Counts[operator.Done] + ran.Counts[operator.InDoubt]
		c.Log.Info("an operator acted", zap.String("action", a.Name), zap.Int("notices", acted), zap.String("by", operatorName(r)))
		return redirect(w, r, f.URL(), bulkOutcome(ran, a))
	}
}

// bulkOutcome counts as done only what this very request did.
func bulkOutcome(ran operator.Report, a operator.Bulk) flash {
	outcome := flash{done, number(int64(ran.Counts[operator.Done])) + " of " + number(int64(len(ran.Results))) + " " + a.Past + "."}
	add := func(n int, rest string) {
		if n > 0 {
			outcome = flash{partial, outcome.Text + " " + number(int64(n)) + rest}
		}
	}
	var locked, gone, inVain, optedOut int
	for _, result := range ran.Results {
		switch {
		case errors.Is(result.Refusal, ledger.ErrLocked):
			locked++ // A notice that another transaction held has not changed.
		case result.Outcome == operator.Declined && result.MessageID != "":
			gone++
		case result.Outcome == operator.Unchanged && result.ResentAs != "" && (result.State == notice.NotSent || result.State == notice.Undelivered):
			inVain++
		case result.OptedOut:
			optedOut++
		}
	}
	add(optedOut, " of those will not be texted, as the customer has opted out.")
	add(gone, " had gone out already, and could not be stopped.")
	add(ran.Counts[operator.InDoubt], " will not be tried again, but may have gone out.")
	add(ran.Counts[operator.Unchanged]-inVain, " had been "+a.Past+" already.")
	add(inVain, " had been followed up already by a message that was not sent or did not arrive. Resend that one to try again.")
	add(ran.Counts[operator.Declined]-locked-gone, " changed after you saw the count, so nothing was done to them.")
	add(ran.Counts[operator.Unfinished]+locked, " could not be finished, as the ledger did not answer in time. It is safe to repeat the action.")
	return outcome
}
