package console

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/jba/templatecheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A template's mistake of type shows only when its branch runs, and no test runs them all.
func TestEveryBranchOfEveryPageFitsItsData(t *testing.T) {
	t.Parallel()
	pages := map[string]any{
		"add-opt-out": optOutPage{}, "bulk": bulkPage{}, "cancel": confirmPage{}, "copy": frame{}, "correct": correctPage{}, "cost": costPage{},
		"forget": forgetPage{}, "lift-opt-out": optOutPage{}, "list": listPage{}, "notice": noticePage{}, "number": numberPage{},
		"outbox": outboxPage{}, "overview": overviewPage{}, "pause": pausePage{}, "problem": problemPage{}, "real": frame{}, "replies": repliesPage{},
		"resend": resendPage{}, "resolve": resolvePage{}, "runbook": runbookPage{}, "search": searchPage{}, "sign-in": signInPage{},
	}
	// Other tests run the shared templates, and a first run rewrites them.
	fresh := parsePages()
	files, err := fs.ReadDir(pageFiles, "pages")
	require.NoError(t, err)
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".html")
		if data, isPage := pages[name]; isPage {
			assert.NoError(t, templatecheck.CheckHTMLStrict(fresh.Lookup(file.Name()), data), name)
		} else {
			assert.Contains(t, []string{"customer", "frame", "home"}, name, "a new page needs its type here")
		}
	}
}
