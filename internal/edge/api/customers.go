package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/customer"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/parse"
)

func customerRoutes() []route {
	const path, wrong = "/v1/customers/{contact}", "The number or address cannot be read, or there is a parameter."
	parameters := []*huma.Param{{
		In: "path", Name: "contact", Required: true, Schema: &huma.Schema{Type: huma.TypeString},
		Description: "A phone number with its + and country code, which stands for all its spellings. Or an email address, in any case.",
	}}
	return []route{{
		method: http.MethodGet, path: path, name: "exportCustomer", right: config.MayRead, handler: handle(exportCustomer), parameters: parameters,
		summary: "Read everything that is stored about a customer. An address also brings the replies and opt-outs of its notices' numbers.",
		statuses: map[int]string{
			http.StatusOK:         "What the token's brands have. Every list is empty if nothing is stored.",
			http.StatusBadRequest: wrong,
		},
	}, {
		method: http.MethodDelete, path: path, name: "forgetCustomer", right: config.MayAct, handler: handle(forgetCustomer), parameters: parameters,
		summary:   "Cancel a customer's pending notices, and erase their number, address, texts and replies. Opt-outs and the outbox are not changed.",
		bodyLimit: maxResolutionBytes,
		statuses: map[int]string{
			http.StatusOK:                  "The ledger holds no more of them. similar names notices to a longer number, which may be another person's and were left alone.",
			http.StatusBadRequest:          wrong,
			http.StatusForbidden:           "The token may not act, or has only some brands.",
			http.StatusConflict:            "The rest was erased, but a text in doubt needs its number for the lookup. Ask again once it has closed.",
			http.StatusUnprocessableEntity: "The body has a field. Nothing changed.",
		},
	}}
}

func exportCustomer(ctx context.Context, d operator.Actions, r request) (int, customer.Export, error) {
	who, err := readContact(r)
	if err != nil {
		return 0, customer.Export{}, err
	}
	export, err := customer.Of(d.Ledger).Export(ctx, who, d.SearchOutbox, r.token.brands...)
	for i, record := range export.Notices {
		export.Notices[i] = r.token.sees(record)
	}
	return http.StatusOK, export, asParameter("contact", err)
}

func forgetCustomer(ctx context.Context, d operator.Actions, r request) (int, customer.Forgotten, error) {
	if r.token.limited() {
		return 0, customer.Forgotten{}, newProblem(http.StatusForbidden, "", "erasing a customer reaches every brand, so it needs a token of every brand")
	}
	who, err := readContact(r)
	if err != nil {
		return 0, customer.Forgotten{}, err
	}
	done, err := customer.Of(d.Ledger).ForgetContact(ctx, who, r.token.by())
	if err == nil && len(done.Left) > 0 {
		err = newProblem(http.StatusConflict, "", "the rest was erased, but these notices are still open and hold the "+who.Kind()+": "+
			strings.Join(done.Left, ", ")+"; ask again once they have closed")
	}
	return http.StatusOK, done, asParameter("contact", err)
}

func readContact(r request) (customer.Contact, error) {
	if _, err := readAction[struct{}](r, "this route takes no fields"); err != nil {
		return customer.Contact{}, err
	}
	who, err := customer.ReadContact(parse.Query, r.contact, "")
	return who, asParameter("contact", err)
}
