// Package shopify turns Shopify's signed webhooks about a fulfillment into the notices of one parcel.
package shopify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/edge/channel"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/templates"
)

// Path is followed by a brand's name.
const Path = "/shopify/"

// SignatureHeader carries the HMAC-SHA256 of the body, in base64.
const SignatureHeader = "X-Shopify-Hmac-Sha256"

// Refusal is the answer to a request that Shopify did not sign.
const Refusal = "the signature is not that of this brand's Shopify secret"

const (
	// maxBody holds a parcel of some thousand different items.
	maxBody = 4 << 20
	// commitTimeout leaves time to answer: Shopify gives up after five seconds.
	commitTimeout = 4 * time.Second
	// busyPatience is how long a webhook waits for a repeat of itself that is being stored.
	busyPatience = 2 * time.Second
)

// Shop is a brand that takes webhooks from Shopify.
type Shop struct {
	Secret string
	// Mails is set if email is set up for the brand. Otherwise no address is stored.
	Mails  bool
	Health *channel.Reporter
}

// Handler serves Path and then {brand}. Shopify deletes a subscription that keeps failing, so after a
// good signature the answer is 200 unless a commit failed, which a retry can mend.
type Handler struct {
	Shops  map[string]Shop
	Ledger *ledger.Ledger
	// Templates may be nil.
	Templates *templates.Set
	Log       *zap.Logger
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	brand, _ := names.Read(r.PathValue("brand"))
	shop, known := h.Shops[brand]
	if !known {
		http.Error(w, "no brand of that name has a Shopify secret", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		shop.Health.Failed("the body is larger than 4 MiB")
		http.Error(w, "a webhook may take at most 4 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, "the body did not arrive whole", http.StatusBadRequest)
		return
	}
	if signature := r.Header.Get(SignatureHeader); !isSigned(body, signature, shop.Secret) {
		// A request with no signature is not Shopify's. `sendonce doctor` makes one to try the path.
		if signature != "" {
			shop.Health.Failed("the signature is wrong")
		}
		http.Error(w, Refusal, http.StatusUnauthorized)
		return
	}
	shop.Health.Worked()

	// A notice is worth storing even if Shopify has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), commitTimeout)
	defer cancel()
	made := read(r.Header, body, brand, shop.Mails)
	answer, err := h.store(ctx, made)
	if err != nil {
		h.Log.Warn("a webhook from Shopify could not be stored, and Shopify is asked to repeat it",
			zap.String("brand", brand), zap.String("notice_id", made.parcelID()), zap.Error(err))
		http.Error(w, "the database or the templates could not be read; post this again", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, answer)
}

func isSigned(body []byte, signature, secret string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return hmac.Equal([]byte(signature), []byte(base64.StdEncoding.EncodeToString(mac.Sum(nil))))
}

func (h Handler) skip(ctx context.Context, made reading) (answer string, _ error) {
	if err := installation.Of(h.Ledger).CountShopifySkip(ctx, made.brand, made.skip, made.searchableOrder()); err != nil {
		return "", err
	}
	level := zap.InfoLevel
	if made.skip.LeavesUntold() {
		level = zap.WarnLevel
	}
	h.Log.Log(level, "a webhook from Shopify was skipped", zap.String("brand", made.brand), zap.String("notice_id", made.parcelID()),
		zap.String("cause", string(made.skip)), zap.String("detail", made.detail))
	if answer = "skipped: " + made.skip.Words(); made.detail != "" {
		answer += " (" + made.detail + ")"
	}
	return answer, nil
}
