package console

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

const pageSize = 50

type listPage struct {
	frame
	Filter  ledger.Filter
	Notices []ledger.Record
	// First and Next are addresses, empty if there is no such other page.
	First, Next string
}

func (c *console) list(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	page := listPage{frame: frameFor(r, "Notices", "notices")}
	// One filter at a time: each has an index, and two together may read millions of rows.
	switch state := notice.State(query.Get("state")); {
	case query.Get("prefix") != "":
		page.Filter.Prefix = query.Get("prefix")
	case query.Get("to") != "":
		page.Filter.To = query.Get("to")
	case slices.Contains(notice.States(), state):
		page.Filter.State, page.Title = state, label(state)+" notices"
	case state != "":
		return errNoState
	}
	found, err := c.Ledger.List(r.Context(), page.Filter, pageSize, query.Get("cursor"))
	if err != nil {
		return err
	}
	page.Notices = found.Notices
	if query.Get("cursor") != "" {
		page.First = listURL(page.Filter, "")
	}
	if found.NextCursor != "" {
		page.Next = listURL(page.Filter, found.NextCursor)
	}
	return render(w, http.StatusOK, "list", page)
}

func listURL(filter ledger.Filter, cursor string) string {
	query := url.Values{}
	for name, value := range map[string]string{"prefix": filter.Prefix, "to": filter.To, "state": string(filter.State), "cursor": cursor} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return (&url.URL{Path: "/notices", RawQuery: query.Encode()}).String()
}
