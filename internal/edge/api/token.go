package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/operator"
	"github.com/sendonce/sendonce/internal/readback"
	"github.com/sendonce/sendonce/notice"
)

// token is a caller, with what it may do.
type token struct {
	// name is empty for SENDONCE_API_TOKEN.
	name   string
	digest [sha256.Size]byte
	rights []config.Right
	// brands is empty if it has all.
	brands []string
}

func newTokens(unnamed string, named []config.Token) (tokens []token) {
	everything := config.Token{Secret: unnamed, May: []config.Right{config.MayOffer, config.MayRead, config.MayAct}}
	for _, t := range append(slices.Clip(named), everything) {
		if t.Secret != "" {
			tokens = append(tokens, token{t.Name, sha256.Sum256([]byte(t.Secret)), t.May, t.Brands})
		}
	}
	return tokens
}

// bearer compares digests, and all of them, so that its time tells nothing of any token, not even its length.
func bearer(r *http.Request, tokens []token) (found token, known bool) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	digest, place := sha256.Sum256([]byte(strings.TrimSpace(secret))), -1
	for i := range tokens {
		place = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(digest[:], tokens[i].digest[:]), i, place)
	}
	if place < 0 || !strings.EqualFold(scheme, "Bearer") {
		return token{}, false
	}
	return tokens[place], true
}

func (t token) may(right config.Right) bool { return slices.Contains(t.rights, right) }

func (t token) limited() bool { return len(t.brands) > 0 }

func (t token) has(brand string) bool { return !t.limited() || slices.Contains(t.brands, brand) }

// by names the token in a notice's history.
func (t token) by() string {
	if t.name == "" {
		return "api"
	}
	return t.name + " (api)"
}

func (t token) asks(id string) operator.Request {
	return operator.Request{ID: id, By: t.by(), Brands: t.brands}
}

// admit runs before a route reads its body. It answers for another brand's notice as for an unknown id.
// A notice's brand never changes, and its successors inherit it, so the answer holds for the whole request.
func (t token) admit(ctx context.Context, store *ledger.Ledger, to route, id string) error {
	if to.right != "" && !t.may(to.right) {
		return newProblem(http.StatusForbidden, "", "the token "+t.name+" may not "+string(to.right))
	}
	if id == "" || !t.limited() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return readback.Of(store).RequireBrand(ctx, id, t.brands)
}

// otherBrand refuses a brand that is not the token's, in the same words whether or not it exists.
func (t token) otherBrand() *notice.FieldError {
	return &notice.FieldError{Field: "brand", Problem: "must be one of this token's: " + strings.Join(t.brands, ", ") + "; when omitted it is default"}
}

// sees hides that a notice waits or waited for a twin, which may be another brand's.
func (t token) sees(record readback.Record) readback.Record {
	if !t.limited() {
		return record
	}
	if record.Reason == notice.WaitTwin {
		record.Reason, record.Detail = "", ""
	}
	record.History = slices.DeleteFunc(slices.Clone(record.History), func(e lifecycle.Event) bool { return e.Reason == notice.WaitTwin })
	return record
}

// answer is what an offer or an action gives back. A token that may not read must not be able to read a notice through it.
func (t token) answer(record readback.Record) readback.Record {
	record = t.sees(record)
	if record.History = nil; t.may(config.MayRead) {
		return record
	}
	return readback.Record{
		ID: record.ID, Brand: record.Brand, Channel: record.Channel, State: record.State, Reason: record.Reason,
		Attempts: record.Attempts, Sequence: record.Sequence, CreatedAt: record.CreatedAt,
	}
}

// narrow keeps a list within the token's brands.
func (t token) narrow(filter readback.Filter) (readback.Filter, error) {
	switch {
	case !t.limited():
	case filter.Reason == notice.WaitTwin:
		return filter, newProblem(http.StatusForbidden, "reason", "twin needs a token of every brand, because a twin may be of any")
	case len(filter.Brands) == 0:
		filter.Brands = t.brands
	case slices.ContainsFunc(filter.Brands, func(brand string) bool { return !t.has(brand) }):
		return filter, newProblem(http.StatusForbidden, "brand", "must be one of this token's: "+strings.Join(t.brands, ", "))
	}
	return filter, nil
}
