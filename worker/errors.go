package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/rivertable"
)

var errNoNoticeID = errors.New("its args name no notice_id")

// errorHandler is River's error handler for every kind of job.
type errorHandler struct {
	ledger *ledger.Ledger
	log    *zap.Logger
}

func (h errorHandler) HandleError(ctx context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	if problem := unreadable(job, err); problem != "" {
		h.log.Warn("a job that this build cannot read is set aside", zap.Int64("job_id", job.ID), zap.String("problem", problem))
		if err := rivertable.Of(h.ledger).SetJobAside(context.WithoutCancel(ctx), job.ID, problem); err != nil {
			h.log.Warn("the job could not be set aside", zap.Int64("job_id", job.ID), zap.Error(err))
			// With an attempt left, River keeps the job and we meet it again.
			job.MaxAttempts = job.Attempt + 1
		}
		return nil
	}
	if _, planned := errors.AsType[retryError](err); planned || job.Kind != rivertable.SendKind {
		return nil
	}
	return h.bug(job, zap.Error(err))
}

func (h errorHandler) HandlePanic(_ context.Context, job *rivertype.JobRow, cause any, trace string) *river.ErrorHandlerResult {
	return h.bug(job, zap.String("panic", fmt.Sprint(cause)), zap.String("trace", trace))
}

// bug ends a send job for good. The ledger has the notice, and the reconciler takes it from there.
func (h errorHandler) bug(job *rivertype.JobRow, fields ...zap.Field) *river.ErrorHandlerResult {
	var read args
	_ = json.Unmarshal(job.EncodedArgs, &read) // Other kinds of job may name no notice.
	h.log.Error("a job failed unexpectedly", append(fields, zap.Int64("job_id", job.ID), zap.String("notice_id", read.NoticeID))...)
	return &river.ErrorHandlerResult{SetCancelled: job.Kind == rivertable.SendKind}
}

// unreadable names the problem of a job that this build cannot read.
func unreadable(job *rivertype.JobRow, err error) string {
	if _, unknown := errors.AsType[*rivertype.UnknownJobKindError](err); unknown {
		return fmt.Sprintf("this build has no job of kind %q", job.Kind)
	}
	if errors.Is(err, errNoNoticeID) {
		return err.Error()
	}
	// An adapter's bug may wrap a JSON error too, but River returns its own bare.
	if _, misshapen := err.(*json.UnmarshalTypeError); misshapen { //nolint:errorlint
		return "its args are not in a shape that this build can read"
	}
	return ""
}
