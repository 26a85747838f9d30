package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/explain"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/notice"
)

type bulkPage struct {
	frame
	Action, Needs  string
	Filter         filter
	Count, Skipped int64
	Groups         []report.Group
	Oldest         time.Time
	// Steps has two words for each notice: its id and its facts.
	Steps string

	// These count the resends that the page warns of, by cause.
	Blocked, OptedOut, Unmailable, Unworded, Quiet, Paused, Twice, Unproved int64
}

func (c *console) askBulk(a operator.Bulk) handler {
	a.Most = maxBulk
	return func(w http.ResponseWriter, r *http.Request) error {
		f, err := readFilter(r.URL.Query())
		if err != nil {
			return err
		}
		plan, err := c.Actions.Plan(r.Context(), a, f.Filter)
		if errors.Is(err, operator.ErrTooMany) {
			return errTooMany
		} else if err != nil {
			return err
		}
		page := bulkPage{Action: a.Name, Needs: a.Needs, Filter: f, Count: int64(len(plan.Steps)), Skipped: int64(plan.Skipped)}
		page.describe(plan.Steps)
		if a.Name == "resend" && page.Count > 0 {
			if err := c.forecast(r.Context(), plan.Steps, &page); err != nil {
				return err
			}
		}
		page.frame = frameFor(w, r, capital(a.Name)+" "+plural(page.Count, "notice", "notices"), "")
		return render(w, http.StatusOK, "bulk", page)
	}
}

func (p *bulkPage) describe(steps []operator.Step) {
	var words strings.Builder
	for _, step := range steps {
		words.WriteString(step.ID + " " + string(step.Facts) + " ")
		i := slices.IndexFunc(p.Groups, func(g report.Group) bool { return g.State == step.State && g.Reason == step.Reason })
		if i < 0 {
			i, p.Groups = len(p.Groups), append(p.Groups, report.Group{State: step.State, Reason: step.Reason})
		}
		p.Groups[i].Count++
		if p.Oldest.IsZero() || step.CreatedAt.Before(p.Oldest) {
			p.Oldest = step.CreatedAt
		}
	}
	p.Steps = words.String()
	slices.SortStableFunc(p.Groups, func(a, b report.Group) int { return cmp.Compare(b.Count, a.Count) })
}

// forecast counts the resends that the settings will stop or put off.
func (c *console) forecast(ctx context.Context, steps []operator.Step, page *bulkPage) error {
	stored, err := installation.Of(c.Ledger).Rules(ctx)
	if err != nil {
		return err
	}
	rules := cmp.Or(stored, &c.Rules)
	limits, err := explain.Policy(*rules)
	if err != nil {
		return err
	}
	for _, step := range steps {
		_, blocked := limits.Blocked(step.To)
		if step.MailTo != "" {
			_, blocked = limits.BlockedMail(step.MailTo)
		}
		switch _, quiet := limits.For(step.To).HoldUntil(time.Now(), step.TimeZone); {
		case blocked:
			page.Blocked++
		case step.OptedOut:
			page.OptedOut++
		case step.MailTo != "" && !slices.Contains(rules.Mailing, step.Brand):
			page.Unmailable++
		case step.MailTo == "" && quiet:
			page.Quiet++
		}
		if step.Unworded {
			page.Unworded++
		}
		if step.Unproved {
			page.Unproved++
		}
		if step.Paused {
			page.Paused++
		}
		if step.State == notice.Accepted || step.State == notice.Delivered {
			page.Twice++
		}
	}
	return nil
}
