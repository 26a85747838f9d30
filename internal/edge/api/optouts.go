package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/ops/operator"
)

func optOutRoutes() []route {
	const path = "/v1/opt-outs/{phone}"
	statuses := func(right config.Right, ok string, status int, meaning string) map[int]string {
		return map[int]string{
			http.StatusOK: ok, status: meaning,
			http.StatusBadRequest:         "The number or a parameter is wrong.",
			http.StatusForbidden:          "The token may not " + string(right) + ", or the brand is not one of its own.",
			http.StatusServiceUnavailable: "The database did not confirm the request, or the key to the opt-outs is lost.",
		}
	}
	const refused = "The settings lack the brand, or the body has a field. Nothing changed."
	parameters := append(optOutQuery(), &huma.Param{
		In: "path", Name: "phone", Required: true, Description: "A phone number with its + and country code.", Schema: &huma.Schema{Type: huma.TypeString},
	})
	return []route{{
		method: http.MethodGet, path: path, name: "getOptOut", right: config.MayRead, handler: handle(getOptOut), parameters: parameters,
		summary:  "Read since when and why a number has opted out of a brand's texts.",
		statuses: statuses(config.MayRead, "The opt-out.", http.StatusNotFound, "The number has not opted out of that brand's texts."),
	}, {
		method: http.MethodPut, path: path, name: "addOptOut", right: config.MayAct, handler: handle(addOptOut), parameters: parameters,
		summary: "Stop a brand's texts to a number, and close its pending notices.", bodyLimit: maxResolutionBytes,
		statuses: statuses(config.MayAct, "The number is opted out.", http.StatusUnprocessableEntity, refused),
	}, {
		method: http.MethodDelete, path: path, name: "liftOptOut", right: config.MayAct, handler: handle(liftOptOut), parameters: parameters,
		summary: "Let a brand text a number again. A gateway that had a STOP refuses until the customer sends START.", bodyLimit: maxResolutionBytes,
		statuses: statuses(config.MayAct, "The number is not opted out.", http.StatusUnprocessableEntity, refused),
	}}
}

func optOutQuery() []*huma.Param {
	return []*huma.Param{{In: "query", Name: "brand", Description: "Omitted, it is default, whatever the token's brands.", Schema: &huma.Schema{Type: huma.TypeString}}}
}

// optOutChange tells a token that may not read no more than what it did.
type optOutChange struct {
	Phone    string `json:"phone"`
	Brand    string `json:"brand"`
	OptedOut bool   `json:"opted_out"`
	Changed  bool   `json:"changed" doc:"False if it was so already."`
}

func getOptOut(ctx context.Context, d operator.Actions, r request) (int, ledger.OptOut, error) {
	phone, brand, err := readOptOut(r)
	if err != nil {
		return 0, ledger.OptOut{}, err
	}
	found, err := d.Ledger.OptOuts(ctx, phone, brand)
	switch {
	case err != nil:
		return 0, ledger.OptOut{}, err
	case len(found) > 0:
		return http.StatusOK, found[0], nil
	case d.Routes.Brands[brand] == nil:
		return 0, ledger.OptOut{}, lackingBrand(http.StatusNotFound, brand)
	}
	return 0, ledger.OptOut{}, newProblem(http.StatusNotFound, "", "this number has not opted out of the texts of the brand "+brand)
}

func addOptOut(ctx context.Context, d operator.Actions, r request) (int, optOutChange, error) {
	phone, brand, err := readOptOut(r)
	if err != nil {
		return 0, optOutChange{}, err
	}
	// An opt-out of a misspelt brand would stop nothing.
	if d.Routes.Brands[brand] == nil {
		return 0, optOutChange{}, lackingBrand(http.StatusUnprocessableEntity, brand)
	}
	done, err := d.Ledger.AddOptOut(ctx, phone, brand, r.token.by())
	return http.StatusOK, optOutChange{Phone: phone, Brand: brand, OptedOut: true, Changed: done.Added > 0}, err
}

func liftOptOut(ctx context.Context, d operator.Actions, r request) (int, optOutChange, error) {
	phone, brand, err := readOptOut(r)
	if err != nil {
		return 0, optOutChange{}, err
	}
	lifted, err := d.Ledger.LiftOptOut(ctx, phone, brand, r.token.by())
	if err == nil && !lifted && d.Routes.Brands[brand] == nil {
		err = lackingBrand(http.StatusUnprocessableEntity, brand)
	}
	return http.StatusOK, optOutChange{Phone: phone, Brand: brand, Changed: lifted}, err
}

func lackingBrand(status int, brand string) error {
	return newProblem(status, "brand", "the settings have no brand "+brand+"; name one from SENDONCE_CONFIG with ?brand=")
}

// readOptOut returns the number and the brand that a request is about, if the token has that brand.
func readOptOut(r request) (phone, brand string, err error) {
	query, err := readQuery(r.query, optOutQuery())
	if err != nil {
		return "", "", err
	}
	brand, valid := names.Default, true
	if query.Has("brand") {
		brand, valid = names.Read(query.Get("brand"))
	}
	switch {
	case !valid:
		return "", "", badParameter("brand", names.Rule)
	case !r.token.has(brand):
		return "", "", newProblem(http.StatusForbidden, "brand", r.token.otherBrand().Problem)
	}
	if _, err := readAction[struct{}](request{body: r.body}, "an opt-out takes no fields; name its brand with ?brand="); err != nil {
		return "", "", err
	}
	phone, err = readPhone("phone", r.phone)
	return phone, brand, err
}
