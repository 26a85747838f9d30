package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/edge/shopify"
	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/templates"
)

// checkShopify tells of every brand that has a secret, and gives the worst verdict among them.
func (e *exam) checkShopify(ctx context.Context) Check {
	secrets := e.settings.ShopifySecrets()
	switch {
	case e.partial:
		return skipped("needs the settings")
	case len(secrets) == 0:
		return skipped("off: SHOPIFY_WEBHOOK_SECRET is unset, and no brand has a shopify_secret")
	case e.ledger == nil || len(e.routes.Routes) == 0:
		return skipped("needs the settings and the schema")
	}
	skips, err := installation.Of(e.ledger).ShopifySkips(ctx)
	if err != nil {
		return fail(err.Error(), "see the database's checks above")
	}
	worst, verdicts := ok(""), []Verdict{OK, Warn, Fail}
	var details []string
	for _, brand := range slices.Sorted(maps.Keys(secrets)) {
		own := slices.DeleteFunc(slices.Clone(skips), func(skip installation.ShopifySkip) bool { return skip.Brand != brand })
		check := cmp.Or(e.shopifySettings(brand), e.shopifyPath(ctx, brand))
		if check.Verdict == "" {
			check = e.shopifyWebhooks(ctx, brand, own)
		}
		if names := e.shopifyFollowUps(brand); len(names) > 0 {
			check.Detail += "; with the webhook Fulfillment update it also sends " + strings.Join(names, ", ")
		}
		details = append(details, brand+": "+check.Detail+skipCounts(own))
		if slices.Index(verdicts, check.Verdict) > slices.Index(verdicts, worst.Verdict) {
			worst = check
		}
	}
	worst.Detail = strings.Join(details, ". ")
	return worst
}

// shopifySettings returns the zero Check if a parcel of that brand can be worded and sent, with tracking or without.
func (e *exam) shopifySettings(brand string) Check {
	if _, known := e.routes.Brands[brand]; !known {
		return fail("the settings have no such brand, so its notices would wait",
			"give one of the file's brands the secret as its shopify_secret, and post to that brand's URL")
	}
	set := templates.Open(e.settings.Templates)
	words := func(parcel shopify.Parcel) (err error) {
		for _, name := range append([]string{shopify.Template}, e.shopifyFollowUps(brand)...) {
			data := parcel
			if name == shopify.Tracking && data.TrackingNumber == "" {
				data.TrackingNumber = "1Z999" // It is never sent with no tracking.
			}
			request := templates.Request{Brand: brand, Name: name, Data: string(data.Data())}
			_, textErr := set.Text(request)
			_, mailErr := set.Mail(request)
			err = cmp.Or(err, textErr, mailErr)
		}
		return err
	}
	whole := shopify.Parcel{Order: "#1042", FirstName: "Ann", Carrier: "UPS", TrackingNumber: "1Z999", TrackingURL: "https://example.com/1Z999"}
	if err := words(whole); err != nil {
		return fail("its notices would wait: "+err.Error(), "put templates like those of docs/start/shopify.md in the folder of SENDONCE_TEMPLATES")
	}
	if err := words(shopify.Parcel{Order: whole.Order}); err != nil {
		return warn("a parcel with no name or no tracking would wait: "+err.Error(), "print each value inside an {% if %}, as docs/start/shopify.md shows")
	}
	return Check{}
}

// shopifyFollowUps names the optional templates that the brand has.
func (e *exam) shopifyFollowUps(brand string) []string {
	set := templates.Open(e.settings.Templates)
	return slices.DeleteFunc(shopify.FollowUps(), func(name string) bool { return !set.Has(brand, name) })
}

// shopifyPath returns the zero Check unless the public URL is known, and does not lead to that brand's door.
func (e *exam) shopifyPath(ctx context.Context, brand string) Check {
	if e.settings.PublicURL == "" {
		return Check{}
	}
	if err := refusesUnsigned(ctx, e.settings.PublicURL+shopify.Path+brand, "webhook", http.StatusUnauthorized, shopify.Refusal); err != nil {
		return fail(err.Error(), "check that `sendonce serve` runs with this secret, and that the URL leads straight to it, with no login or redirect")
	}
	return Check{}
}

// shopifyWebhooks judges what has arrived for the brand.
func (e *exam) shopifyWebhooks(ctx context.Context, brand string, skips []installation.ShopifySkip) Check {
	trouble, err := installation.Of(e.ledger).ChannelTrouble(ctx, installation.ShopifyOf(brand))
	if err != nil {
		return fail(err.Error(), "see the database's checks above")
	}
	if trouble.Failures > 0 {
		return warn(fmt.Sprintf("webhooks are refused, %d since %s: %s", trouble.Failures, trouble.Since.UTC().Format(time.DateTime+" MST"), trouble.Cause),
			"copy the key from Shopify's page of webhooks again, and check that the webhook is still listed there")
	}
	for _, skip := range skips {
		if skip.Cause.LeavesUntold() && time.Since(skip.LastAt) < report.Day {
			return warn("within the last day a parcel's customer was not told", "see what is skipped in docs/start/shopify.md")
		}
	}
	if trouble.WorkedAt.IsZero() {
		return ok("ready at " + e.settings.PublicURL + shopify.Path + brand + ", where no signed webhook has arrived yet")
	}
	return ok("the last signed webhook arrived at " + trouble.WorkedAt.UTC().Format(time.DateTime+" MST"))
}

func skipCounts(skips []installation.ShopifySkip) string {
	var counts []string
	for _, skip := range skips {
		count := fmt.Sprintf("%d for %s", skip.Count, skip.Cause.Words())
		if skip.Cause.LeavesUntold() && skip.LastOrder != "" {
			count += " (last: order " + skip.LastOrder + ")"
		}
		counts = append(counts, count)
	}
	if len(counts) == 0 {
		return ""
	}
	return "; skipped " + strings.Join(counts, ", ")
}
