package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/internal/edge/shopify"
)

// describeShopify adds the one way to offer a notice over HTTP that is outside /v1, and takes no token.
func describeShopify(doc *huma.OpenAPI) {
	text := &huma.Schema{Type: huma.TypeString}
	answer := func(meaning string) *huma.Response {
		return &huma.Response{Description: meaning, Content: map[string]*huma.MediaType{"text/plain": {Schema: text}}}
	}
	doc.Components.SecuritySchemes["shopify"] = &huma.SecurityScheme{
		Type: "apiKey", In: "header", Name: shopify.SignatureHeader,
		Description: "The body's HMAC-SHA256 in base64, keyed with the brand's Shopify secret.",
	}
	doc.AddOperation(&huma.Operation{
		Method: http.MethodPost, Path: shopify.Path + "{brand}", OperationID: "takeShopifyFulfillment",
		Summary: "Take Shopify's fulfillments/create and fulfillments/update webhooks",
		Description: "Shopify calls this. A shipped parcel becomes the notice shopify-<fulfillment id>, with the template " + shopify.Template + ". " +
			"An update can correct or withdraw it, or add a notice for a shipment status that has a template.",
		Security:   []map[string][]string{{"shopify": {}}},
		Parameters: []*huma.Param{{Name: "brand", In: "path", Required: true, Description: "The brand that sends the text, such as default.", Schema: text}},
		RequestBody: &huma.RequestBody{
			Required: true,
			Content:  map[string]*huma.MediaType{jsonType: {Schema: dataSchema("A fulfillment, as Shopify writes it.")}},
		},
		Responses: map[string]*huma.Response{
			"200": answer("Each line starts with created, corrected, repeated or skipped. A skipped webhook makes no notice, and the body says why."),
			"400": answer("The body did not arrive whole."),
			"401": answer("The signature is missing or wrong."),
			"404": answer("No brand of that name has a Shopify secret."),
			"413": answer("The body is over 4 MiB."),
			"503": answer("The database did not confirm the request, or the templates could not be read. Send it again."),
		},
	})
}
