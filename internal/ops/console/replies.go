package console

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/sendonce/sendonce/internal/customer"
)

type repliesPage struct {
	frame
	brandChoice
	// From is empty on the list of everyone's replies.
	From    string
	Mark    customer.Mark
	Replies []customer.Reply
	// These are addresses, empty if there is no such other page.
	First, Next string
}

func (c *console) replies(w http.ResponseWriter, r *http.Request) (err error) {
	var page repliesPage
	query := r.URL.Query()
	if page.brandChoice, err = c.readBrandChoice(r); err != nil {
		return err
	}
	kept := url.Values{"brand": page.chosen}
	if query.Get("from") != "" {
		if page.From, err = readNumber(query.Get("from")); err != nil {
			return err
		}
		kept.Set("from", page.From)
	}
	if page.Mark = customer.Mark(query.Get("mark")); slices.Contains(customer.Marks(), page.Mark) {
		kept.Set("mark", string(page.Mark))
	} else if page.Mark != "" {
		return errBadCursor
	}
	found, err := customer.Of(c.Ledger).Replies(r.Context(), customer.ReplyFilter{From: page.From, Brands: page.chosen, Mark: page.Mark}, pageSize, query.Get("cursor"))
	if err != nil {
		return err
	}
	if page.Replies = found.Replies; query.Get("cursor") != "" {
		page.First = address("/replies", kept)
	}
	if found.NextCursor != "" {
		kept.Set("cursor", found.NextCursor)
		page.Next = address("/replies", kept)
	}
	page.frame = frameFor(w, r, "Replies", "replies")
	return render(w, http.StatusOK, "replies", page)
}
