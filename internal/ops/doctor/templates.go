package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/templates"
)

func (e *exam) checkTemplates(context.Context) Check {
	set := templates.Open(e.settings.Templates)
	switch {
	case e.partial:
		return skipped("the settings could not be read")
	case set == nil:
		return skipped("not set up")
	}
	report, err := set.Check(slices.Collect(maps.Keys(e.routes.Brands)))
	switch {
	case err != nil:
		return fail(err.Error(), "set SENDONCE_TEMPLATES to the folder that holds the .liquid files")
	case len(report.Broken) > 0:
		return fail(strings.Join(slices.Concat(report.Broken, report.Doubts), "; "), "mend the file, and try it with `sendonce preview`; see docs/integrate/templates.md")
	case len(report.Doubts) > 0:
		return warn(strings.Join(report.Doubts, "; "), "see docs/integrate/templates.md for how files are named")
	}
	return ok(fmt.Sprintf("%d checked, and none is broken", report.Files))
}
