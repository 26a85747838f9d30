package simulator

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// Fulfillment is one shipment of a Shopify shop, as it stands at UpdatedAt. What is empty is sent as null.
type Fulfillment struct {
	ID                                   uint64
	Order, Status, ShipmentStatus        string
	FirstName, Phone, Country, Email     string
	Carrier, TrackingNumber, TrackingURL string
	// Pickup leaves the destination out.
	Pickup               bool
	CreatedAt, UpdatedAt time.Time
}

func (f Fulfillment) body() ([]byte, error) {
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	var destination map[string]*string
	if !f.Pickup {
		destination = map[string]*string{"first_name": orNull(f.FirstName), "phone": orNull(f.Phone), "country_code": orNull(f.Country)}
	}
	return json.Marshal(map[string]any{
		"id": f.ID, "name": f.Order + ".1", "status": f.Status, "shipment_status": orNull(f.ShipmentStatus),
		"created_at": f.CreatedAt.Format(time.RFC3339), "updated_at": f.UpdatedAt.Format(time.RFC3339),
		"email": orNull(f.Email), "destination": destination, "line_items": []map[string]bool{{"requires_shipping": true, "gift_card": false}},
		"tracking_company": orNull(f.Carrier), "tracking_number": orNull(f.TrackingNumber), "tracking_url": orNull(f.TrackingURL),
	})
}

// Post signs the fulfillment's webhook as Shopify does, and returns the answer. It is the creation's if the two times are the same.
func (f Fulfillment) Post(ctx context.Context, url, secret string) (answer string, _ error) {
	body, err := f.body()
	if err != nil {
		return "", err
	}
	// Shopify waits five seconds, and follows no redirect.
	client := http.Client{Timeout: 5 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	topic, mac := "fulfillments/update", hmac.New(sha256.New, []byte(secret))
	if mac.Write(body); f.UpdatedAt.Equal(f.CreatedAt) {
		topic = "fulfillments/create"
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Shopify-Topic", topic)
	request.Header.Set("X-Shopify-Hmac-Sha256", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	said, err := io.ReadAll(io.LimitReader(response.Body, 1024))
	if answer = strings.TrimSpace(string(said)); err == nil && response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the webhook was answered with %d: %s", response.StatusCode, answer)
	}
	return answer, err
}
