package worker

import (
	"context"

	"github.com/riverqueue/river"
)

// Mail is what the job needs to send email.
type Mail struct{}

func (s *sender) workMail(ctx context.Context, _ *river.Job[args]) error {
	return snooze(ctx, unconfiguredPoll, "pending: email is not set up.")
}
