package setup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/routing"
)

// LoadForGateway reads the settings that NewRoutes needs. Beside a program's own gateway, the environment need name none.
func LoadForGateway(environ []string, needs config.Need, own gateway.Gateway) (config.Config, error) {
	if own == nil {
		needs |= config.NeedGateway
	}
	settings, err := config.Load(environ, needs)
	return settings, cmp.Or(err, settings.FileError())
}

// NewRoutes returns the routes and brands of the settings. A program's own gateway, if there is one, is the route default.
func NewRoutes(settings config.Config, own gateway.Gateway) (table routing.Table, err error) {
	table.Brands = map[string][]*routing.Route{}
	if route, present := settings.DefaultRoute(); own != nil {
		table = routing.Single(own)
	} else if present || len(settings.Routes) == 0 {
		if own, err = route.NewGateway(settings.PublicURL); err != nil {
			return table, err
		}
		table = routing.Single(own)
		table.Routes[0].As = withSender(route)
	}
	for _, route := range settings.Routes {
		adapter, err := route.NewGateway(settings.PublicURL)
		if err != nil {
			return table, fmt.Errorf("route %s: %w", route.Name, err)
		}
		if slices.Contains(routing.Names(table.Routes), route.Name) {
			return table, fmt.Errorf("route %s is defined twice", route.Name)
		}
		table.Routes = append(slices.Clip(table.Routes), &routing.Route{Name: route.Name, Gateway: adapter, Countries: route.Countries, Rate: route.Rate, As: withSender(route)})
	}
	for _, brand := range settings.Brands {
		table.Brands[brand.Name] = nil
		for _, name := range brand.Routes {
			i := slices.Index(routing.Names(table.Routes), name)
			if i < 0 {
				return table, fmt.Errorf("brand %s: there is no route %s", brand.Name, name)
			}
			table.Brands[brand.Name] = append(table.Brands[brand.Name], table.Routes[i])
		}
	}
	return table, nil
}

// NewGateway returns the adapter of the environment's gateway settings.
func NewGateway(settings config.Config) (gateway.Gateway, error) {
	route, _ := settings.DefaultRoute()
	return route.NewGateway(settings.PublicURL)
}

func withSender(route config.Route) func(gateway.Sender) (gateway.Gateway, error) {
	return func(sender gateway.Sender) (gateway.Gateway, error) {
		return route.WithSender(sender).NewGateway("")
	}
}
