package console

import (
	"net/http"
	"slices"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

const pageSize = 50

type listPage struct {
	frame
	Filter  filter
	Total   ledger.Total
	Notices []ledger.Record
	// Brands are those to choose from. There are none where the only brand is the default.
	Brands []string
	// These are addresses, empty if there is no such other page.
	First, Previous, Next string
}

func (c *console) list(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	f, err := readFilter(query)
	if err != nil {
		return err
	}
	page := listPage{Filter: f}
	if page.Total, err = c.Ledger.Total(r.Context(), f.Filter); err != nil {
		return err
	}
	brands, err := c.Ledger.Brands(r.Context())
	if err != nil {
		return err
	}
	page.Brands = brandChoices(brands, f.Brands)
	read, cursor, backwards := c.Ledger.List, query.Get("cursor"), query.Get("before") != ""
	if backwards {
		read, cursor = c.Ledger.ListBefore, query.Get("before")
	}
	found, err := read(r.Context(), f.Filter, pageSize, cursor)
	if err != nil {
		return err
	}
	earlier, later := cursor != "", found.NextCursor != ""
	if backwards {
		earlier, later = found.NextCursor != "" || len(found.Notices) == 0, true
	}
	if page.Notices = found.Notices; earlier {
		page.First = f.URL()
	}
	if n := len(page.Notices); n > 0 {
		if earlier {
			page.Previous = f.pageURL("before", page.Notices[0].Cursor())
		}
		if later {
			page.Next = f.pageURL("cursor", page.Notices[n-1].Cursor())
		}
	}
	page.frame = frameFor(w, r, "Notices", "notices")
	return render(w, http.StatusOK, "list", page)
}

// brandChoices keeps a chosen brand that the settings lack, so that the form does not drop it.
func brandChoices(known []ledger.Brand, chosen []string) []string {
	names := slices.Clone(chosen)
	for _, brand := range known {
		names = append(names, brand.Name)
	}
	if len(chosen) == 0 && slices.Equal(names, []string{lifecycle.Default}) {
		return nil
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p listPage) Chose(brand string) bool { return slices.Contains(p.Filter.Brands, brand) }

func (p listPage) MayCancel() bool {
	return p.offersActions() && (p.Filter.State == "" || !p.Filter.State.Closed())
}

func (p listPage) MayResend() bool {
	return p.offersActions() && (p.Filter.State == "" || p.Filter.State.Closed())
}

func (p listPage) offersActions() bool { return !p.ReadOnly() && len(p.Notices) > 0 }

func (listPage) Reasons() []notice.Reason { return ledger.Reasons() }
