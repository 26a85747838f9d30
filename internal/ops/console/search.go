package console

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/notice"
)

const maxQueryBytes = 512

type searchPage struct {
	frame
	Groups []hits
	// Numbers are the query's readings as a phone number.
	Numbers []string
	// AskCountry is set when the query may be a number that no reading found.
	AskCountry bool
}

// hits are the notices that one reading of the query found.
type hits struct {
	Filter  ledger.Filter
	Notices []ledger.Record
	More    string
}

func (c *console) search(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query().Get("q")
	if len(query) > maxQueryBytes {
		return errLongQuery
	}
	if query = strings.TrimSpace(strings.Map(visible, query)); query == "" {
		http.Redirect(w, r, "/notices", http.StatusSeeOther)
		return nil
	}
	page := searchPage{frame: frameFor(r, "Search", "")}
	page.Query = query

	// Digits may be an id as well as a number, so every reading is tried.
	filters := []ledger.Filter{{Prefix: query}}
	if whole, err := notice.ParsePhone(query, ""); err == nil {
		page.Numbers = []string{whole}
	} else {
		page.Numbers = c.nationalReadings(query)
		page.AskCountry = strings.ContainsFunc(query, unicode.IsDigit) && !strings.ContainsFunc(query, unicode.IsLetter)
		// The country code may be there and only its plus missing.
		if whole, err := notice.ParsePhone("+"+query, ""); err == nil && !slices.Contains(page.Numbers, whole) {
			filters = append(filters, ledger.Filter{To: whole})
		}
	}
	for _, to := range page.Numbers {
		filters = append(filters, ledger.Filter{To: to})
	}

	for _, filter := range filters {
		found, err := c.Ledger.List(r.Context(), filter, pageSize, "")
		if err != nil {
			return err
		}
		if len(found.Notices) == 0 {
			continue
		}
		group := hits{Filter: filter, Notices: found.Notices}
		if found.NextCursor != "" {
			group.More = listURL(filter, found.NextCursor)
		}
		page.Groups, page.AskCountry = append(page.Groups, group), page.AskCountry && filter.To == ""
	}
	if id, ok := page.onlyHit(); ok {
		http.Redirect(w, r, noticeURL(id), http.StatusSeeOther)
		return nil
	}
	return render(w, http.StatusOK, "search", page)
}

// onlyHit returns the one notice found, if the query was all of its id or its number.
func (p searchPage) onlyHit() (id string, exact bool) {
	for _, group := range p.Groups {
		for _, record := range group.Notices {
			if id != "" && id != record.ID {
				return "", false
			}
			id, exact = record.ID, exact || group.Filter.To != "" || record.ID == p.Query
		}
	}
	return id, exact
}

func (c *console) nationalReadings(query string) []string {
	countries := slices.Clone(c.Countries)
	if sender, err := phonenumbers.Parse(c.Sender, ""); err == nil {
		countries = append(countries, phonenumbers.GetRegionCodeForCountryCode(int(sender.GetCountryCode())))
	}
	var numbers []string
	for _, country := range countries {
		if to, err := notice.ParsePhone(query, country); err == nil && !slices.Contains(numbers, to) {
			numbers = append(numbers, to)
		}
	}
	return numbers
}

// visible drops the direction marks and zero-width characters that come along with pasted text.
func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
