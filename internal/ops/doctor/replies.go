package doctor

import "context"

func (e *exam) checkReplies(context.Context) Check { return skipped("not set up") }

func (e *exam) checkOptOuts(context.Context) Check { return skipped("not set up") }
