package doctor

import "context"

func (e *exam) checkMail(context.Context) Check { return skipped("not set up") }
