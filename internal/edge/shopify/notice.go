package shopify

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

// Template words every notice from Shopify.
const Template = "shipped"

const (
	topic = "fulfillments/create"
	// longestOrder is what a notice's order may take.
	longestOrder = 64
)

var idPattern = regexp.MustCompile(`^\d{1,40}$`)

// Parcel is the template's data. Each name is bound even when it is empty, so that a template can test it.
type Parcel struct {
	Order          string `json:"order"`
	FirstName      string `json:"first_name"`
	Carrier        string `json:"carrier"`
	TrackingNumber string `json:"tracking_number"`
	TrackingURL    string `json:"tracking_url"`
}

// Data returns the parcel as a notice holds it.
func (p Parcel) Data() notice.Data {
	encoded, _ := json.Marshal(p) // Strings always encode.
	return notice.Data(encoded)
}

// reading is the notice that a webhook makes, or else as much of it as is known and the cause.
type reading struct {
	notice notice.Notice
	skip   installation.SkipCause
	// detail holds nothing personal.
	detail string
}

func (r reading) skipped(cause installation.SkipCause, detail string) reading {
	r.skip, r.detail = cause, detail
	return r
}

func read(header http.Header, body []byte, brand string, mails bool) reading {
	var f fulfillment
	unreadable := json.Unmarshal(body, &f) != nil || !idPattern.MatchString(string(f.ID))
	r := reading{notice: notice.Notice{Brand: brand, Template: Template}}
	if !unreadable {
		r.notice.ID = "shopify-" + string(f.ID)
	}
	if order := f.order(); len([]rune(order)) <= longestOrder {
		r.notice.Order = order
	}
	switch {
	case !strings.EqualFold(cmp.Or(header.Get("X-Shopify-Topic"), topic), topic):
		// The id of another topic's body is no fulfillment's, and its name may be a person's.
		return reading{}.skipped(installation.SkipTopic, "")
	case strings.EqualFold(header.Get("X-Shopify-Test"), "true"), f.isCanned():
		return r.skipped(installation.SkipTest, "")
	case unreadable:
		return reading{}.skipped(installation.SkipUnreadable, "it is not a fulfillment in JSON")
	case !strings.EqualFold(string(f.Status), "success"):
		return r.skipped(installation.SkipStatus, "")
	case !f.ships():
		return r.skipped(installation.SkipNothingToShip, "")
	}
	r.notice.To = string(f.Destination.Phone)
	// A number with its + needs no country, so one that is unknown must not spoil it.
	if region, known := phone.Region(string(f.Destination.CountryCode)); known {
		r.notice.Country = region
	}
	if mails {
		r.notice.Email = string(f.Email)
	}
	// The deadline counts from here, so a webhook that comes days late expires unsent.
	if _, readable := notice.Time(f.CreatedAt).Instant(); readable {
		r.notice.OccurredAt = notice.Time(f.CreatedAt)
	}
	r.notice.Data = Parcel{
		Order: f.order(), FirstName: string(f.Destination.FirstName), Carrier: f.carrier(),
		TrackingNumber: string(cmp.Or(f.TrackingNumber, cmp.Or(f.TrackingNumbers...))),
		TrackingURL:    string(cmp.Or(f.TrackingURL, cmp.Or(f.TrackingURLs...))),
	}.Data()
	return r
}

// lack says why neither the phone nor the email can be used.
func (r reading) lack(mails bool) string {
	lack := "the phone is not one whole number"
	if r.notice.To == "" {
		lack = "there is no phone"
	}
	if !mails {
		return lack + ", and email is not set up"
	}
	return lack + ", and there is no valid email address"
}
