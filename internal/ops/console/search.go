package console

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
	phones "github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const maxQueryBytes = 512

type searchPage struct {
	frame
	Groups []hits
	Rows   []outbox.Row
	// Skips are the webhooks about that order for which Shopify's door made no notice.
	Skips []installation.ShopifySkip
	// OutboxUnsure is set if the outbox may hold a row that the search did not see.
	OutboxUnsure bool
	// Numbers are the phone numbers that the query could mean. Customers has each of them that has a notice, a reply or an opt-out.
	Numbers   []string
	Customers []phoneFacts
	// AsAddress is set if the query is meant for an email address.
	AsAddress bool
}

// hits are the notices that one reading of the query found.
type hits struct {
	Filter  filter
	Notices []row
	More    string
}

func (c *console) search(w http.ResponseWriter, r *http.Request) error {
	ctx, query := r.Context(), r.URL.Query().Get("q")
	if len(query) > maxQueryBytes {
		return errLongQuery
	}
	if query = strings.TrimSpace(strings.Map(visible, query)); query == "" {
		http.Redirect(w, r, "/notices", http.StatusSeeOther)
		return nil
	}
	// Digits may be an order, an id and a phone number, so every reading is tried.
	page := searchPage{Numbers: readings(query), AsAddress: strings.Contains(query, "@")}
	filters := []readback.Filter{{Order: query}, {Parcel: query}, {Prefix: query}}
	if page.AsAddress {
		query = bareAddress(query)
		filters = append(filters, readback.Filter{Email: query})
	}
	err := c.findCustomers(r, &page)
	if err != nil {
		return err
	}
	for _, who := range page.Customers {
		filters = append(filters, readback.Filter{To: who.Number})
	}
	shown := map[string]bool{}
	for _, f := range filters {
		group, err := c.find(ctx, f)
		if err != nil {
			return err
		}
		if group.More != "" || slices.ContainsFunc(group.Notices, func(n row) bool { return !shown[n.ID] }) {
			page.Groups = append(page.Groups, group)
		}
		for _, record := range group.Notices {
			shown[record.ID] = true
		}
	}
	if page.Skips, err = readback.Of(c.Ledger).SkippedOrder(ctx, query); err != nil {
		return err
	}
	if c.Outbox != nil {
		var complete bool
		if page.Rows, complete, err = c.searchOutbox(ctx, query); err != nil {
			c.Log.Warn("the console could not read the outbox", zap.Error(err))
		}
		page.OutboxUnsure = !complete
	}
	if id, ok := page.onlyHit(query); ok {
		http.Redirect(w, r, noticeURL(id), http.StatusSeeOther)
		return nil
	}
	page.frame = frameFor(w, r, "Search", "")
	page.Query = query
	return render(w, http.StatusOK, "search", page)
}

func (c *console) find(ctx context.Context, f readback.Filter) (hits, error) {
	found, err := readback.Of(c.Ledger).List(ctx, f, pageSize, "")
	if err != nil {
		return hits{}, err
	}
	group := hits{Filter: filter{f}}
	group.Notices, err = c.rows(ctx, found.Notices)
	if found.NextCursor != "" {
		group.More = group.Filter.pageURL("cursor", found.NextCursor)
	}
	return group, err
}

// findCustomers keeps those of the page's numbers that have a notice, a reply or an opt-out.
func (c *console) findCustomers(r *http.Request, page *searchPage) error {
	if len(page.Numbers) == 0 {
		return nil
	}
	texted, err := c.knownNumbers(r.Context(), page.Numbers)
	if err != nil {
		return err
	}
	replied, err := customer.Of(c.Ledger).Repliers(r.Context(), page.Numbers)
	if err != nil {
		return err
	}
	optedOut, err := customer.Of(c.Ledger).OptedOutAmong(r.Context(), page.Numbers)
	if err != nil {
		return err
	}
	for _, number := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(texted, replied, optedOut)))) {
		who, err := c.readCustomer(r, number)
		if err != nil {
			return err
		}
		page.Customers = append(page.Customers, who)
	}
	return nil
}

// bareAddress takes the address out of what a mail program copies, such as a link or a name with the address in angle brackets.
func bareAddress(typed string) string {
	if _, rest, found := strings.Cut(typed, "<"); found {
		typed, _, _ = strings.Cut(rest, ">")
	}
	typed = strings.Trim(strings.TrimPrefix(typed, "mailto:"), " ,;.")
	if stored, err := notice.ParseEmail(typed); err == nil {
		return stored
	}
	return cmp.Or(typed, "@")
}

// onlyHit returns a notice of the one story found, if the query was all of its id, its order, its parcel, its number or its address.
func (p searchPage) onlyHit(query string) (id string, exact bool) {
	numbers := map[string]bool{}
	for _, group := range p.Groups {
		for _, record := range group.Notices {
			if id != "" && lifecycle.OriginalID(id) != lifecycle.OriginalID(record.ID) {
				return "", false
			}
			if id == "" || record.ID == query {
				id = record.ID
			}
			exact = exact || group.Filter.Prefix == "" || record.ID == query
			numbers[record.To], numbers[group.Filter.To] = true, true
		}
	}
	// Another reading of the number may have an opt-out or a reply, which that notice's page would not show.
	if slices.ContainsFunc(p.Customers, func(who phoneFacts) bool { return !numbers[who.Number] }) {
		return "", false
	}
	untold := slices.ContainsFunc(p.Skips, func(skip installation.ShopifySkip) bool { return skip.Cause.LeavesUntold() })
	return id, exact && !untold && len(p.Rows) == 0 && !p.OutboxUnsure
}

// readings returns every number that the query can be. A national one is read in every country,
// because the settings need not name the customer's country.
func readings(query string) []string {
	query = strings.ReplaceAll(query, ",", "") // A spreadsheet groups a number's digits.
	if whole, err := notice.ParsePhone(query, ""); err == nil {
		return []string{whole}
	}
	if strings.ContainsFunc(strings.TrimPrefix(query, "tel:"), unicode.IsLetter) || len(query) < fewestDigits {
		return nil
	}
	numbers := map[string]bool{}
	// The country code may be there and only its plus missing.
	if whole, err := notice.ParsePhone("+"+query, ""); err == nil {
		numbers[whole] = true
	}
	for code := range phonenumbers.GetSupportedCallingCodes() {
		if to, err := notice.ParsePhone(query, phonenumbers.GetRegionCodeForCountryCode(code)); err == nil {
			numbers[to] = true
		}
	}
	return slices.Sorted(maps.Keys(numbers))
}

// knownNumbers keeps the numbers that some notice is to, in any form in which they may be stored.
func (c *console) knownNumbers(ctx context.Context, numbers []string) ([]string, error) {
	numberOf := map[string]string{}
	for _, number := range numbers {
		for _, form := range phones.Spellings(number) {
			if numberOf[form] != form {
				numberOf[form] = number
			}
		}
	}
	known, err := readback.Of(c.Ledger).Recipients(ctx, slices.Collect(maps.Keys(numberOf)))
	for i, form := range known {
		known[i] = numberOf[form]
	}
	slices.Sort(known)
	return slices.Compact(known), err
}

// visible drops the direction marks and zero-width characters that come along with pasted text.
func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
