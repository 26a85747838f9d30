package config

import (
	"slices"

	"github.com/sendonce/sendonce/gateway"
)

// Route is one account with one sender, from the file that SENDONCE_CONFIG names.
type Route struct {
	Name string
	// Gateway is a name such as "twilio" or "bird". Only that gateway's settings are set.
	Gateway string
	Twilio  Twilio
	Bird    Bird
	// otherGateway is as in Config.
	otherGateway map[string]string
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
	// EmailReplyTo is the address to which customers answer, if it is not EmailFrom.
	EmailReplyTo string
	// ShopifySecret signs the webhooks that Shopify posts for the brand.
	ShopifySecret string
	// DailyLimit is the most messages in 24 hours. Zero leaves that to Config.DailyLimit, and a negative one is no limit.
	DailyLimit int
}

// DefaultRoute returns the route that the environment's gateway settings describe, if they are present.
func (c Config) DefaultRoute() (route Route, present bool) {
	route = Route{Name: "default", Gateway: c.Gateway, Twilio: c.Twilio, Bird: c.Bird, otherGateway: c.otherGateway}
	return route, slices.ContainsFunc(providerNamed(c.Gateway).Settings, func(s gateway.Setting) bool {
		return s.Role == gateway.RoleAccount && route.account().get(s.Name) != ""
	})
}

// NewGateway returns the route's adapter. With no public URL, it asks for no callbacks.
func (r Route) NewGateway(publicURL string) (gateway.Gateway, error) {
	provider, values := providerNamed(r.Gateway), map[string]string{}
	for _, s := range provider.Settings {
		values[s.Name] = r.account().get(s.Name)
	}
	return provider.New(values, publicURL)
}

// WithSender returns the same account with another sender.
func (r Route) WithSender(sender gateway.Sender) Route {
	parts := map[gateway.Role]string{gateway.RoleFrom: sender.From, gateway.RoleService: sender.Service}
	for _, s := range providerNamed(r.Gateway).Settings {
		if value, is := parts[s.Role]; is {
			r.account().set(s.Name, value)
		}
	}
	return r
}
