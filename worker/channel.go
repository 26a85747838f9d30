package worker

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/routing"
)

// channel is a way to reach a customer, as far as lifecycle.Traits cannot describe it. It never begins or records
// an attempt: Work does, so the steps on which "never twice" rests are the same for all. Its errors are River's answers.
type channel interface {
	// applyRules stops a notice that may not go, and words one that may. For a pending one it returns how long it
	// must wait or, if it is due, the routes that serve it. There are none while the settings lack what it needs.
	applyRules(e *lifecycle.Entry) (time.Duration, []*routing.Route)
	// openGates returns the gates of those routes that may take a pending notice now. With none, the job keeps its worker and asks again.
	openGates(ctx context.Context, job *river.Job[args], entry *lifecycle.Entry, choice []*routing.Route) ([]*gate, error)
	// admit waits for a permit from one of the gates, until wait ends.
	admit(ctx, wait context.Context, job *river.Job[args], entry *lifecycle.Entry, gates []*gate) (*permit, error)
}

// sendFunc makes an attempt whose beginning was committed at that time.
type sendFunc func(ctx context.Context, entry *lifecycle.Entry, attempt lifecycle.Attempt, committed time.Time) ending
