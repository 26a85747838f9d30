package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/lifecycle"
)

// brandChoice is the field with which a page is narrowed to one brand.
type brandChoice struct {
	// Brands are those to choose from. There are none where the only brand is the default.
	Brands []string
	chosen []string
}

func (b brandChoice) Chose(brand string) bool { return slices.Contains(b.chosen, brand) }

// readBrandChoice keeps a chosen brand that the settings lack, so that the form does not drop it.
func (c *console) readBrandChoice(r *http.Request, others ...string) (choice brandChoice, err error) {
	if brand := strings.ToLower(strings.TrimSpace(r.URL.Query().Get("brand"))); brand != "" {
		choice.chosen = []string{brand}
	}
	names, err := c.brandNames(r.Context())
	if names = slices.Compact(append(names, others...)); len(choice.chosen) > 0 || !slices.Equal(names, []string{lifecycle.Default}) {
		choice.Brands = slices.Compact(slices.Sorted(slices.Values(append(names, choice.chosen...))))
	}
	return choice, err
}

// brandNames are those that a service last published, or the default if none has yet.
func (c *console) brandNames(ctx context.Context) (names []string, err error) {
	brands, err := installation.Of(c.Ledger).Brands(ctx)
	for _, brand := range brands {
		names = append(names, brand.Name)
	}
	if len(names) == 0 {
		names = []string{lifecycle.Default}
	}
	return names, err
}
