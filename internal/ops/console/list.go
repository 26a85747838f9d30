package console

import (
	"context"
	"net/http"
	"slices"

	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const pageSize = 50

type listPage struct {
	frame
	Filter  filter
	Total   readback.Total
	Notices []row
	// Ahead counts the notices on earlier pages.
	Ahead int64
	brandChoice
	// Customer is set on a list of one number's notices.
	Customer *phoneFacts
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
	if page.Total, err = readback.Of(c.Ledger).Total(r.Context(), f.Filter); err != nil {
		return err
	}
	if page.brandChoice, err = c.readBrandChoice(r); err != nil {
		return err
	}
	if f.To != "" {
		who, err := c.readCustomer(r, f.To)
		if err != nil {
			return err
		}
		page.Customer = &who
	}
	read, cursor, backwards := readback.Of(c.Ledger).List, query.Get("cursor"), query.Get("before") != ""
	if backwards {
		read, cursor = readback.Of(c.Ledger).ListBefore, query.Get("before")
	}
	found, err := read(r.Context(), f.Filter, pageSize, cursor)
	if err != nil {
		return err
	}
	earlier, later := cursor != "", found.NextCursor != ""
	if backwards {
		earlier, later = found.NextCursor != "" || len(found.Notices) == 0, true
	}
	if page.Notices, err = c.rows(r.Context(), found.Notices); err != nil {
		return err
	}
	if earlier {
		page.First = f.URL()
	}
	if n := len(page.Notices); n > 0 {
		if earlier {
			page.Previous = f.pageURL("before", page.Notices[0].Cursor())
			if page.Ahead, err = readback.Of(c.Ledger).Ahead(r.Context(), f.Filter, found.Notices[0]); err != nil {
				return err
			}
		}
		if later {
			page.Next = f.pageURL("cursor", page.Notices[n-1].Cursor())
		}
	}
	page.frame = frameFor(w, r, "Notices", "notices")
	return render(w, http.StatusOK, "list", page)
}

// Position is like "51–100", and empty for a list of one page.
func (p listPage) Position() string {
	if len(p.Notices) == 0 || p.First+p.Next == "" {
		return ""
	}
	return number(p.Ahead+1) + "–" + number(p.Ahead+int64(len(p.Notices)))
}

// row is a notice in a table.
type row struct {
	readback.Record
	FollowedByMail bool
}

func (c *console) rows(ctx context.Context, records []readback.Record) ([]row, error) {
	mails := readback.Filter{Narrow: readback.Narrow{Channel: notice.Email}}
	rows := make([]row, len(records))
	for i, r := range records {
		if rows[i].Record = r; r.ResentAs != "" && !r.Entry.ByEmail() {
			mails.IDs = append(mails.IDs, r.ResentAs)
		}
	}
	if len(mails.IDs) == 0 {
		return rows, nil
	}
	found, err := readback.Of(c.Ledger).List(ctx, mails, len(mails.IDs), "")
	for i, r := range records {
		rows[i].FollowedByMail = slices.ContainsFunc(found.Notices, func(mail readback.Record) bool { return mail.ID == r.ResentAs })
	}
	return rows, err
}

func (p listPage) MayCancel() bool {
	return p.offersActions() && (p.Filter.State == "" || !p.Filter.State.Closed())
}

func (p listPage) MayResend() bool {
	return p.offersActions() && (p.Filter.State == "" || p.Filter.State.Closed())
}

func (p listPage) offersActions() bool { return !p.ReadOnly() && len(p.Notices) > 0 }

func (listPage) Reasons() []notice.Reason { return readback.Reasons() }
