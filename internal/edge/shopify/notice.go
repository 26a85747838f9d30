package shopify

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/phone"
	"github.com/sendonce/sendonce/notice"
)

const (
	// Template names the template for the notice that a parcel has shipped.
	Template = "shipped"
	// Tracking names the template for tracking details that came after the shipped notice had gone.
	Tracking = "tracking"
	// canceled is Shopify's spelling of the status, and ends the id of the withdrawal.
	canceled = "cancelled"
	// updateTopic is the topic of every webhook about a fulfillment after its first.
	updateTopic = "fulfillments/update"

	// longestOrder is what a notice's order may take.
	longestOrder = 64
)

// FollowUps names the optional templates that are known today. A status that Shopify adds works in the same way.
func FollowUps() []string {
	return []string{
		Tracking, "label_printed", "label_purchased", "confirmed", "carrier_picked_up", "in_transit", "delayed",
		"out_for_delivery", "attempted_delivery", "ready_for_pickup", "picked_up", "delivered", "failure",
	}
}

var (
	topics    = []string{"", "fulfillments/create", updateTopic}
	idPattern = regexp.MustCompile(`^\d{1,40}$`)
)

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

// addsTrackingTo reports whether p has tracking that differs from what the customer was told.
func (p Parcel) addsTrackingTo(told Parcel) bool {
	same := func(a, b string) bool { return a != "" && a == b }
	return cmp.Or(p.TrackingNumber, p.TrackingURL) != "" && !same(p.TrackingNumber, told.TrackingNumber) && !same(p.TrackingURL, told.TrackingURL)
}

// stamp is the metadata of each notice that this door words. It says how new the notice's data is.
type stamp struct {
	UpdatedAt time.Time `json:"shopify_updated_at"`
}

func (s stamp) metadata() notice.Data {
	encoded, _ := json.Marshal(s) // A time that was read has four digits in its year.
	return notice.Data(encoded)
}

// reading is a webhook's fulfillment, or else as much of it as is known and why it is skipped.
type reading struct {
	fulfillment
	brand string
	// mails is set if an address may be stored.
	mails  bool
	update bool
	skip   installation.SkipCause
	// detail holds nothing personal.
	detail string
}

func (r reading) skipped(cause installation.SkipCause, detail string) reading {
	r.skip, r.detail = cause, detail
	return r
}

func read(header http.Header, body []byte, brand string, mails bool) reading {
	topic := strings.ToLower(header.Get("X-Shopify-Topic"))
	r := reading{brand: brand, mails: mails, update: topic == updateTopic}
	if !slices.Contains(topics, topic) {
		// The id of another topic's body is no fulfillment's, and its name may be a person's.
		return r.skipped(installation.SkipTopic, "")
	}
	var f fulfillment
	if json.Unmarshal(body, &f) == nil && idPattern.MatchString(string(f.ID)) {
		r.fulfillment = f
	}
	switch {
	case strings.EqualFold(header.Get("X-Shopify-Test"), "true"), f.isCanned():
		return r.skipped(installation.SkipTest, "")
	case r.ID == "":
		return r.skipped(installation.SkipUnreadable, "it is not a fulfillment in JSON")
	}
	return r
}

// updatesOldParcel reports whether a shipped notice that is dated by the creation would expire at once. Updates also come for the parcels
// that left before the shop had this webhook, and nobody is owed a text about those. A creation that comes late does leave a customer untold.
func (r reading) updatesOldParcel(expireAfter time.Duration) bool {
	return r.update && r.created() != "" && time.Since(instant(r.created())) >= expireAfter
}

// parcelID is also the id of the notice that it has shipped. It is empty if the webhook names no fulfillment.
func (r reading) parcelID() string {
	if r.ID == "" {
		return ""
	}
	return "shopify-" + string(r.ID)
}

func (r reading) searchableOrder() string {
	if order := r.order(); len([]rune(order)) <= longestOrder {
		return order
	}
	return ""
}

func (r reading) parcel() Parcel {
	return Parcel{
		Order: r.order(), FirstName: string(r.Destination.FirstName), Carrier: r.carrier(),
		TrackingNumber: string(cmp.Or(r.TrackingNumber, cmp.Or(r.TrackingNumbers...))),
		TrackingURL:    string(cmp.Or(r.TrackingURL, cmp.Or(r.TrackingURLs...))),
	}
}

// worded returns the parcel's notice with that template. Its deadline counts from at, so a webhook that comes days late expires unsent.
func (r reading) worded(template string, at notice.Time) notice.Notice {
	n := notice.Notice{
		ID: r.parcelID(), Parcel: r.parcelID(), Brand: r.brand, Order: r.searchableOrder(), OccurredAt: at, To: string(r.Destination.Phone),
		Template: template, Data: r.parcel().Data(), Metadata: stamp{instant(r.updated())}.metadata(),
	}
	if template != Template {
		n.ID += "-" + template
	}
	// A number with its + needs no country, so one that is unknown must not spoil it.
	if region, known := phone.Region(string(r.Destination.CountryCode)); known {
		n.Country = region
	}
	if r.mails {
		n.Email = string(r.Email)
	}
	return n
}

func (r reading) withdrawal() notice.Notice {
	return notice.Notice{ID: r.parcelID() + "-" + canceled, Parcel: r.parcelID(), Withdraw: true, Brand: r.brand, Order: r.searchableOrder(), OccurredAt: r.updated()}
}

// lack says why neither the phone nor the email can be used.
func (r reading) lack() string {
	lack := "the phone is not one whole number"
	if r.Destination.Phone == "" {
		lack = "there is no phone"
	}
	if !r.mails {
		return lack + ", and email is not set up"
	}
	return lack + ", and there is no valid email address"
}
