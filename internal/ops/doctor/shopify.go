package doctor

import "context"

func (e *exam) checkShopify(context.Context) Check { return skipped("not set up") }
