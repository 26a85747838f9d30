package shopify

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sendonce/sendonce/notice"
)

// fulfillment is what we read of one shipment. Any field may be missing or null.
type fulfillment struct {
	ID              value       `json:"id"`
	Name            value       `json:"name"`
	Status          value       `json:"status"`
	CreatedAt       value       `json:"created_at"`
	UpdatedAt       value       `json:"updated_at"`
	ShipmentStatus  value       `json:"shipment_status"`
	Email           value       `json:"email"`
	Destination     destination `json:"destination"`
	LineItems       []lineItem  `json:"line_items"`
	TrackingCompany value       `json:"tracking_company"`
	TrackingNumber  value       `json:"tracking_number"`
	TrackingNumbers []value     `json:"tracking_numbers"`
	TrackingURL     value       `json:"tracking_url"`
	TrackingURLs    []value     `json:"tracking_urls"`
}

type destination struct {
	FirstName   value `json:"first_name"`
	Phone       value `json:"phone"`
	CountryCode value `json:"country_code"`
}

type lineItem struct {
	RequiresShipping *bool `json:"requires_shipping"`
	GiftCard         bool  `json:"gift_card"`
}

// value is a JSON string on one line, or a number's digits as they were written: a float would round an id beyond 2^53.
type value string

func (v *value) UnmarshalJSON(written []byte) error {
	if written[0] >= '0' && written[0] <= '9' {
		*v = value(written)
		return nil
	}
	var text string
	err := json.Unmarshal(written, &text)
	*v = value(strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")))
	return err
}

// isCanned knows the test notification, which some versions of Shopify's API send with no header to mark it.
func (f fulfillment) isCanned() bool {
	return f.ID == "123456" && f.Destination.Phone == "555-555-SHIP"
}

// ships is false for downloads and gift cards, which are fulfilled too. A body with no list of items is taken for a parcel.
func (f fulfillment) ships() bool {
	return f.LineItems == nil || slices.ContainsFunc(f.LineItems, func(item lineItem) bool {
		if item.RequiresShipping == nil {
			return !item.GiftCard
		}
		return *item.RequiresShipping
	})
}

// carrier is empty for Shopify's "Other", or a customer would read "shipped with Other".
func (f fulfillment) carrier() string {
	if strings.EqualFold(string(f.TrackingCompany), "other") {
		return ""
	}
	return string(f.TrackingCompany)
}

var shipmentNumber = regexp.MustCompile(`(\.|-F)\d+$`)

// order is the fulfillment's name without the number of the shipment: #1042.2 and #1042-F2 are of the order #1042.
func (f fulfillment) order() string { return shipmentNumber.ReplaceAllString(string(f.Name), "") }

func (f fulfillment) succeeded() bool { return strings.EqualFold(string(f.Status), "success") }

func (f fulfillment) isCanceled() bool { return strings.EqualFold(string(f.Status), canceled) }

// handedOver knows a pickup or a sale at the till, which has no address and nothing to track.
func (f fulfillment) handedOver() bool {
	return f.Destination == destination{} && cmp.Or(slices.Concat(f.TrackingNumbers, f.TrackingURLs, []value{f.TrackingNumber, f.TrackingURL})...) == ""
}

// arrived reports whether it is too late to say that the parcel has shipped.
func (f fulfillment) arrived() bool {
	return slices.Contains([]string{"ready_for_pickup", "picked_up", "delivered"}, f.shipmentStatus())
}

var statusPattern = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// shipmentStatus returns the carrier's status, for use as a template's name and as the end of a notice's id.
// It is empty if the status is not a valid name, or is a name that this package uses for another notice.
func (f fulfillment) shipmentStatus() string {
	status := strings.ToLower(string(f.ShipmentStatus))
	if !statusPattern.MatchString(status) || slices.Contains([]string{Template, Tracking, canceled}, status) {
		return ""
	}
	return status
}

// created is empty if it cannot be read, and so is updated.
func (f fulfillment) created() notice.Time { return later("", notice.Time(f.CreatedAt)) }

func (f fulfillment) updated() notice.Time { return later(f.created(), notice.Time(f.UpdatedAt)) }

// later returns a unless b can be read and is after it.
func later(a, b notice.Time) notice.Time {
	if instant(b).After(instant(a)) {
		return b
	}
	return a
}

// instant is zero for a time that is missing or cannot be read.
func instant(t notice.Time) time.Time {
	if at, readable := t.Instant(); readable {
		return at.UTC()
	}
	return time.Time{}
}
