package doctor

import "context"

func (e *exam) checkTemplates(context.Context) Check { return skipped("not set up") }
