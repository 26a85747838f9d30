package shopify

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// fulfillment is what we read of one shipment. Any field may be missing or null.
type fulfillment struct {
	ID          value `json:"id"`
	Name        value `json:"name"`
	Status      value `json:"status"`
	CreatedAt   value `json:"created_at"`
	Email       value `json:"email"`
	Destination struct {
		FirstName   value `json:"first_name"`
		Phone       value `json:"phone"`
		CountryCode value `json:"country_code"`
	} `json:"destination"`
	LineItems       []lineItem `json:"line_items"`
	TrackingCompany value      `json:"tracking_company"`
	TrackingNumber  value      `json:"tracking_number"`
	TrackingNumbers []value    `json:"tracking_numbers"`
	TrackingURL     value      `json:"tracking_url"`
	TrackingURLs    []value    `json:"tracking_urls"`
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

var shipmentNumber = regexp.MustCompile(`\.\d+$`)

// order is the fulfillment's name without the number of the shipment: #1042.2 is of the order #1042.
func (f fulfillment) order() string { return shipmentNumber.ReplaceAllString(string(f.Name), "") }
