package console

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/edge/outbox"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

const (
	// The outbox may be in another database, whose outage must not take a page with it.
	outboxTimeout = 3 * time.Second
	outboxShown   = 200
)

type outboxPage struct {
	frame
	Total int64
	Rows  []outbox.Row
}

func (p outboxPage) Cut() bool { return int64(len(p.Rows)) < p.Total }

func (c *console) outbox(w http.ResponseWriter, r *http.Request) error {
	if c.Outbox == nil {
		return errNoPage
	}
	summary, err := c.Outbox.Summary(r.Context())
	if err != nil {
		return err
	}
	var page outboxPage
	for _, kind := range []struct {
		name  string
		count int64
	}{{"stuck", summary.Stuck}, {"waiting", summary.Waiting}} {
		if asked := r.URL.Query().Get("rows"); asked != "" && asked != kind.name {
			continue
		}
		rows, _, err := c.Outbox.Find(r.Context(), outbox.Search{Stuck: kind.name == "stuck", Limit: outboxShown})
		if err != nil {
			return err
		}
		page.Total, page.Rows = page.Total+kind.count, append(page.Rows, rows...)
	}
	page.frame = frameFor(w, r, "Outbox", "")
	return render(w, http.StatusOK, "outbox", page)
}

// searchOutbox returns the rows that may be that customer's, and whether every row was read.
func (c *console) searchOutbox(ctx context.Context, query string) (found []outbox.Row, complete bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, outboxTimeout)
	defer cancel()
	complete = true
	for _, stuck := range []bool{true, false} {
		rows, whole, err := c.Outbox.Find(ctx, outbox.Search{Stuck: stuck, Match: mentions(query), Limit: pageSize})
		if err != nil {
			return found, false, err
		}
		found, complete = append(found, rows...), complete && whole
	}
	return found, complete, nil
}

var (
	typedNumbers = regexp.MustCompile(`[0-9][0-9 ().\-/]*[0-9]`)
	notDigits    = regexp.MustCompile(`[^0-9]+`)
)

const (
	// Two spellings of one number differ in their prefixes, and agree in their last digits.
	comparedDigits = 8
	fewestDigits   = 6
)

// mentions judges a payload loosely, because a row is often stuck for a number or JSON that cannot be read.
func mentions(query string) func(payload string) bool {
	if strings.Contains(query, "@") {
		return func(payload string) bool {
			offered, _ := notice.Decode([]byte(payload))
			return strings.EqualFold(offered.Email, query) || strings.Contains(strings.ToLower(payload), strings.ToLower(query))
		}
	}
	digits := notDigits.ReplaceAllString(query, "")
	ending := digits[max(len(digits)-comparedDigits, 0):]
	token := regexp.MustCompile(`(?i)(^|[^0-9])0*` + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimLeft(readback.SpokenOrder(query), "# "), "?")) + `([^0-9a-z]|$)`)
	return func(payload string) bool {
		if offered, _ := notice.Decode([]byte(payload)); strings.HasPrefix(offered.ID, query) || strings.EqualFold(offered.Order, query) || offered.Parcel == query {
			return true // What Decode could read comes with its error too.
		}
		if len(digits) >= fewestDigits {
			for _, typed := range typedNumbers.FindAllString(payload, -1) {
				if strings.HasSuffix(notDigits.ReplaceAllString(typed, ""), ending) {
					return true
				}
			}
		}
		return digits != "" && token.MatchString(payload)
	}
}
