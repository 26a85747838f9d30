package simulator

import (
	"cmp"
	"strconv"
	"time"
)

const twilioVersion = "2010-04-01"

type twilioMessage struct {
	SID                 string            `json:"sid"`
	AccountSID          string            `json:"account_sid"`
	APIVersion          string            `json:"api_version"`
	Body                string            `json:"body"`
	DateCreated         *string           `json:"date_created"`
	DateSent            *string           `json:"date_sent"`
	DateUpdated         *string           `json:"date_updated"`
	Direction           string            `json:"direction"`
	ErrorCode           *int              `json:"error_code"`
	ErrorMessage        *string           `json:"error_message"`
	From                *string           `json:"from"`
	MessagingServiceSID *string           `json:"messaging_service_sid"`
	NumMedia            string            `json:"num_media"`
	NumSegments         string            `json:"num_segments"`
	Price               *string           `json:"price"`
	PriceUnit           string            `json:"price_unit"`
	Status              string            `json:"status"`
	SubresourceURIs     map[string]string `json:"subresource_uris"`
	To                  string            `json:"to"`
	URI                 string            `json:"uri"`
}

type twilioPage struct {
	Messages        []twilioMessage `json:"messages"`
	Page            int             `json:"page"`
	PageSize        int             `json:"page_size"`
	Start           int             `json:"start"`
	End             int             `json:"end"`
	URI             string          `json:"uri"`
	FirstPageURI    string          `json:"first_page_uri"`
	NextPageURI     *string         `json:"next_page_uri"`
	PreviousPageURI *string         `json:"previous_page_uri"`
}

func (s *Simulator) twilioView(m shownMessage) twilioMessage {
	path := "/" + twilioVersion + "/Accounts/" + s.opts.AccountSID + "/Messages/" + m.ID
	view := twilioMessage{
		SID: m.ID, AccountSID: s.opts.AccountSID, APIVersion: twilioVersion, Body: m.Body,
		DateCreated: twilioDate(m.CreatedAt), DateSent: twilioDate(m.SentAt),
		DateUpdated: twilioDate(cmp.Or(m.SentAt, m.CreatedAt)), Direction: m.Direction,
		ErrorCode: nullIfZero(m.ErrorCode), From: nullIfZero(m.From), MessagingServiceSID: nullIfZero(m.MessagingServiceSID),
		NumMedia: "0", NumSegments: strconv.Itoa(m.segments), PriceUnit: m.currency, Status: m.Status,
		SubresourceURIs: map[string]string{"media": path + "/Media.json"}, To: m.To, URI: path + ".json",
	}
	if m.ErrorCode != 0 {
		view.ErrorMessage = new(cmp.Or(providerErrors[m.ErrorCode].message, "Message not delivered"))
	}
	if m.Status == "accepted" {
		view.From, view.NumSegments = nil, "0" // The messaging service has yet to pick a sender.
	}
	if m.price != nil {
		view.Price = new("-" + m.price.StringFixed(max(5, -m.price.Exponent())))
	}
	return view
}

func twilioDate(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC1123Z))
}

func nullIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
