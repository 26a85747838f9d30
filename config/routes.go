package config

// Route is one account with one sender, from the file that SENDONCE_CONFIG names.
type Route struct {
	Name string
	// Gateway is "twilio" or "bird", and says which of the next two is set.
	Gateway string
	Twilio  Twilio
	Bird    Bird
	// Rate is segments a second, shared by all replicas. Zero is no limit.
	Rate float64
	// Countries holds the upper-case ISO 3166 codes that the route serves. Empty serves all.
	Countries []string
}

// Brand names the routes that a brand's notices may take, in order of preference.
type Brand struct {
	Name   string
	Routes []string
	// EmailFrom is an address, perhaps with a name: Acme <orders@acme.example>.
	EmailFrom string
	// ShopifySecret signs the webhooks that Shopify posts for the brand.
	ShopifySecret string
}

// DefaultRoute returns the route that the environment's gateway settings describe, if they are present.
func (c Config) DefaultRoute() (route Route, present bool) {
	route = Route{Name: "default", Gateway: c.Gateway, Twilio: c.Twilio, Bird: c.Bird}
	return route, c.Gateway == "bird" && c.Bird.APIKey != "" || c.Gateway != "bird" && c.Twilio.AccountSID != ""
}
