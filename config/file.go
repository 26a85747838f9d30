package config

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/names"
)

// readFile fills in the file's routes, brands, tokens and users. It also reports whether the
// environment may do without gateway settings. It may if the file has routes and the environment describes no gateway.
func (c *Config) readFile(env map[string]string, needs Need) (mistakes []string, gatewayOptional bool) {
	if c.File == "" {
		return nil, false
	}
	root, err := parseFile(c.File)
	if err != nil {
		return []string{"SENDONCE_CONFIG " + err.Error()}, true
	}
	d := &document{env: env, referenced: map[string]bool{}}
	parts := map[string][]entry{"routes": nil, "brands": nil, "tokens": nil, "users": nil, "sign_on": nil}
	for _, part := range d.entries(entry{line: root.Line, value: root}) {
		if _, known := parts[part.key]; known {
			parts[part.key] = d.entries(part)
		} else {
			d.refuse(part, "is not a key here; the keys are routes, brands, tokens, users, sign_on")
		}
	}

	for _, e := range parts["routes"] {
		c.Routes = append(c.Routes, d.route(e, c.PublicURL))
	}
	if gatewayOptional = len(c.Routes) > 0 && !c.meansGateway(d); gatewayOptional {
		c.Twilio, c.Bird, c.otherGateway = Twilio{}, Bird{}, nil
	}
	if i := indexOf(parts["routes"], names.Default); i >= 0 && !gatewayOptional {
		d.refuse(parts["routes"][i], "is also the name of the environment's gateway; rename it, or unset those settings")
	}
	// A program that needs no gateway from the settings may bring its own.
	hasDefault := !gatewayOptional || needs&NeedGateway == 0
	if !hasDefault && len(parts["brands"]) == 0 {
		d.refuse(entry{line: root.Line}, "has routes and no brands, so nothing could be sent; add brands, each with its routes")
	}
	for _, e := range parts["brands"] {
		c.Brands = append(c.Brands, d.brand(e, c, parts["routes"], hasDefault))
	}
	for _, e := range parts["tokens"] {
		c.Tokens = append(c.Tokens, d.token(e, c, parts["brands"]))
	}
	for _, e := range parts["users"] {
		c.Users = append(c.Users, d.user(e, c))
	}
	d.signOn(entry{path: "sign_on", line: root.Line}, parts["sign_on"], c)
	// A mistake may have hidden the routes, and then to ask for a gateway would mislead.
	return d.report(), gatewayOptional || len(c.Routes) == 0 && len(d.mistakes) > 0
}

// meansGateway reports whether the environment is meant to describe a gateway: either its gateway settings
// are complete, or it has a gateway setting, other than the base URL, that the file does not read as ${NAME}.
func (c *Config) meansGateway(d *document) bool {
	return len(c.gatewayLacks(d.env)) == 0 || slices.ContainsFunc(providerNamed(c.Gateway).Settings, func(s gateway.Setting) bool {
		return isSet(d.env, s.Name) && !d.referenced[s.Name] && s.Role != gateway.RoleBaseURL
	})
}

// routeKey is a setting's name in a route: TWILIO_AUTH_TOKEN is auth_token.
func routeKey(setting string) string {
	_, key, _ := strings.Cut(strings.ToLower(setting), "_")
	return key
}

func (d *document) name(e entry) string {
	if _, valid := names.Read(e.key); !valid {
		d.refuse(e, "is not a valid name: it "+names.Rule)
	}
	return e.key
}

// mailRoute is the route of every mail.
const mailRoute = "email"

func (d *document) route(e entry, publicURL string) Route {
	route, entries := Route{Name: d.name(e)}, d.entries(e)
	if route.Name == mailRoute {
		d.refuse(e, "is the name under which mail is counted and reported; rename the route")
	}
	chosen := field{key: "gateway", read: into(&route.Gateway, gatewayName)}
	if i := indexOf(entries, chosen.key); i >= 0 {
		d.read(entries[i], chosen)
	} else {
		d.refuse(e, "needs the key gateway, which is "+gatewayChoice(""))
	}
	if route.Gateway == "" {
		return route // The gateway decides which keys there are.
	}
	provider, fields := providerNamed(route.Gateway), []field{chosen}
	// A route's mistake shows the file's key in place of a setting's name.
	asKeys := []string{"SENDONCE_GATEWAY", chosen.key}
	for _, s := range route.account().settings(provider) {
		_ = s.load("") // This sets its default, which is valid.
		fields = append(fields, field{key: routeKey(s.name), read: s.load})
		asKeys = append(asKeys, s.name, routeKey(s.name))
	}
	d.fields(e, entries, append(fields,
		field{key: "rate", read: setting{fallback: off, read: into(&route.Rate, segmentRate)}.load},
		field{key: "countries", list: true, read: setting{fallback: off, read: into(&route.Countries, countries)}.load},
	))
	for _, lack := range provider.Lacks(func(name string) bool { return indexOf(entries, routeKey(name)) >= 0 }, publicURL) {
		d.refuse(e, "is incomplete: "+strings.NewReplacer(asKeys...).Replace(lack))
	}
	return route
}

func segmentRate(value string) (float64, error) {
	perSecond, err := rate(value)
	if err != nil {
		return 0, errors.New("must be a number of segments a second, such as 10 or 0.5, or off")
	}
	return perSecond, nil
}

func (d *document) brand(e entry, c *Config, routes []entry, hasDefault bool) Brand {
	brand := Brand{Name: d.name(e)}
	d.fields(e, d.entries(e), []field{
		{key: "routes", required: true, list: true, read: into(&brand.Routes, among[string]("routes", keys(routes, hasDefault)))},
		{key: "email_from", read: setting{read: into(&brand.EmailFrom, emailFrom)}.load},
		{key: "email_reply_to", read: setting{read: into(&brand.EmailReplyTo, emailFrom)}.load},
		{key: "daily_limit", read: setting{read: into(&brand.DailyLimit, dailyLimit)}.load},
		{key: "shopify_secret", read: setting{secret: true, read: into(&brand.ShopifySecret, c.brandShopifySecret(brand.Name))}.load},
	})
	return brand
}

func keys(entries []entry, withDefault bool) (known []string) {
	for _, e := range entries {
		known = append(known, e.key)
	}
	if withDefault && !slices.Contains(known, names.Default) {
		known = append(known, names.Default)
	}
	return known
}

// among reads a list of known words, each at most once.
func among[Word ~string](what string, known []string) parser[[]Word] {
	return func(value string) (list []Word, _ error) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			switch _, printable := names.Read(word); {
			case slices.Contains(list, Word(word)):
				return nil, errors.New("lists " + word + " twice")
			case !slices.Contains(known, word):
				if !printable {
					word = "something"
				}
				return nil, errors.New("lists " + word + ", which is not among the " + what + ": " + strings.Join(known, ", "))
			}
			list = append(list, Word(word))
		}
		if len(list) == 0 {
			return nil, errors.New("is empty")
		}
		return list, nil
	}
}
