package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/optout"
	"github.com/sendonce/sendonce/internal/phone"
)

func optOutRoutes() []route {
	const path = "/v1/opt-outs/{phone}"
	statuses := func(right config.Right, ok string, status int, meaning string) map[int]string {
		return map[int]string{
			http.StatusOK: ok, status: meaning,
			http.StatusBadRequest:         "The number or a parameter is wrong.",
			http.StatusForbidden:          "The token may not " + string(right) + ", or the brand is not one of its own.",
			http.StatusServiceUnavailable: "The database did not confirm the request.",
		}
	}
	const refused = "The settings lack the brand, or the body has a field. Nothing changed."
	parameters := append(optOutQuery(), &huma.Param{
		In: "path", Name: "phone", Required: true, Description: "A phone number with its + and country code.", Schema: &huma.Schema{Type: huma.TypeString},
	})
	return []route{{
		method: http.MethodGet, path: path, name: "getOptOut", right: config.MayRead, handler: handle(getOptOut), parameters: parameters,
		summary:  "Read since when and why a number has opted out. With no brand, it looks at each of the token's, the brand default first.",
		statuses: statuses(config.MayRead, "The opt-out.", http.StatusNotFound, "The number has not opted out of those texts."),
	}, {
		method: http.MethodPut, path: path, name: "addOptOut", right: config.MayAct, handler: handle(addOptOut), parameters: parameters,
		summary: "Stop texts to a number, and close its pending notices. With no brand, it holds for every brand that the token may use.", bodyLimit: maxResolutionBytes,
		statuses: statuses(config.MayAct, "The number is opted out.", http.StatusUnprocessableEntity, refused),
	}, {
		method: http.MethodDelete, path: path, name: "liftOptOut", right: config.MayAct, handler: handle(liftOptOut), parameters: parameters,
		summary: "Let a brand text a number again. With no brand, it lifts what holds for every brand, and the brand default's. A gateway that had a STOP refuses until the customer sends START.", bodyLimit: maxResolutionBytes,
		statuses: statuses(config.MayAct, "It is lifted. The answer names the brands that still may not text the number.", http.StatusUnprocessableEntity, refused),
	}}
}

func optOutQuery() []*huma.Param {
	return []*huma.Param{{In: "query", Name: "brand", Description: "One brand. Each operation says what it does without.", Schema: &huma.Schema{Type: huma.TypeString}}}
}

// optOutChange is the answer to adding or lifting an opt-out. It leaves out when and why, because the token may lack the right to read.
type optOutChange struct {
	Phone     string   `json:"phone"`
	Brand     string   `json:"brand" doc:"The brand that was named, or else default."`
	Brands    []string `json:"brands" doc:"Those of the token's brands that may not text the number now."`
	AllBrands bool     `json:"all_brands" doc:"True if the request was for every brand, also those that are yet to be set up."`
	OptedOut  bool     `json:"opted_out" doc:"Whether an opt-out stands against the brand that was named, or with none against any of the token's."`
	Changed   bool     `json:"changed" doc:"False if it was so already."`
}

// optOutRequest is a number, and the brands that a request about it is for. With none, it is for every brand.
type optOutRequest struct {
	phone, named string
	brands       []string
}

func getOptOut(ctx context.Context, d operator.Actions, r request) (int, optout.OptOut, error) {
	asked, err := readOptOut(r)
	if err != nil {
		return 0, optout.OptOut{}, err
	}
	found, err := customer.Of(d.Ledger).OptOuts(ctx, asked.phone, asked.brands...)
	switch {
	case err != nil:
		return 0, optout.OptOut{}, err
	case len(found) > 0:
		return http.StatusOK, found[max(slices.IndexFunc(found, func(o optout.OptOut) bool { return o.Brand == names.Default }), 0)], nil
	case asked.named == "":
		return 0, optout.OptOut{}, newProblem(http.StatusNotFound, "", "this number has not opted out of the texts of any brand that this token may use")
	case d.Routes.Brands[asked.named] == nil:
		return 0, optout.OptOut{}, lackingBrand(http.StatusNotFound, asked.named)
	}
	return 0, optout.OptOut{}, newProblem(http.StatusNotFound, "", "this number has not opted out of the texts of the brand "+asked.named)
}

func addOptOut(ctx context.Context, d operator.Actions, r request) (int, optOutChange, error) {
	asked, err := readOptOut(r)
	if err != nil {
		return 0, optOutChange{}, err
	}
	if err := phone.CanExist(asked.phone); err != nil {
		return 0, optOutChange{}, badParameter("phone", err.Error())
	}
	// An opt-out of a misspelt brand would stop nothing.
	if asked.named != "" && d.Routes.Brands[asked.named] == nil {
		return 0, optOutChange{}, lackingBrand(http.StatusUnprocessableEntity, asked.named)
	}
	done, err := customer.Of(d.Ledger).AddOptOut(ctx, asked.phone, r.token.by(), asked.brands...)
	if err != nil {
		return 0, optOutChange{}, err
	}
	return asked.answer(ctx, d, r.token, done.Added > 0)
}

func liftOptOut(ctx context.Context, d operator.Actions, r request) (int, optOutChange, error) {
	asked, err := readOptOut(r)
	if err != nil {
		return 0, optOutChange{}, err
	}
	// A token of some brands must not free the others, so with no brand it lifts the brand default's alone.
	if asked.named == "" && r.token.limited() {
		if asked.brands = []string{names.Default}; !r.token.has(names.Default) {
			return 0, optOutChange{}, newProblem(http.StatusForbidden, "brand", r.token.otherBrand().Problem)
		}
	}
	freed, err := customer.Of(d.Ledger).LiftOptOut(ctx, customer.Lift{Number: asked.phone, By: r.token.by(), Brands: asked.brands})
	switch {
	case err != nil:
		return 0, optOutChange{}, err
	case len(freed) == 0 && asked.named != "" && d.Routes.Brands[asked.named] == nil:
		return 0, optOutChange{}, lackingBrand(http.StatusUnprocessableEntity, asked.named)
	}
	return asked.answer(ctx, d, r.token, len(freed) > 0)
}

func (asked optOutRequest) answer(ctx context.Context, d operator.Actions, caller token, changed bool) (int, optOutChange, error) {
	standing, err := customer.Of(d.Ledger).OptOuts(ctx, asked.phone, caller.brands...)
	change := optOutChange{Phone: asked.phone, Brand: cmp.Or(asked.named, names.Default), Brands: []string{}, AllBrands: len(asked.brands) == 0, Changed: changed}
	for _, optOut := range standing {
		change.Brands = append(change.Brands, optOut.Brand)
		change.OptedOut = change.OptedOut || cmp.Or(asked.named, optOut.Brand) == optOut.Brand
	}
	return http.StatusOK, change, err
}

func lackingBrand(status int, brand string) error {
	return newProblem(status, "brand", "the settings have no brand "+brand+"; name one from SENDONCE_CONFIG with ?brand=")
}

// readOptOut refuses a brand that the token lacks.
func readOptOut(r request) (asked optOutRequest, err error) {
	query, err := readQuery(r.query, optOutQuery())
	if err != nil {
		return asked, err
	}
	if asked.brands = r.token.brands; query.Has("brand") {
		brand, valid := names.Read(query.Get("brand"))
		switch asked.named, asked.brands = brand, []string{brand}; {
		case !valid:
			return asked, badParameter("brand", names.Rule)
		case !r.token.has(brand):
			return asked, newProblem(http.StatusForbidden, "brand", "must be one of this token's: "+strings.Join(r.token.brands, ", "))
		}
	}
	if _, err := readAction[struct{}](request{body: r.body}, "an opt-out takes no fields; name its brand with ?brand="); err != nil {
		return asked, err
	}
	asked.phone, err = readPhone("phone", r.phone)
	return asked, err
}
