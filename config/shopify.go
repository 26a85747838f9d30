package config

import (
	"errors"

	"github.com/sendonce/sendonce/internal/names"
)

func (c *Config) shopify() setting {
	return setting{
		name: "SHOPIFY_WEBHOOK_SECRET", fallback: off, secret: true, read: into(&c.ShopifySecret, oneLine),
		meaning: "The key with which [Shopify](../start/shopify.md) signs its webhooks to `/shopify/default`.",
		advice:  "Whoever has it can send texts.",
	}
}

// ShopifySecrets returns the key that signs Shopify's webhooks, for each brand that has one.
func (c Config) ShopifySecrets() map[string]string {
	secrets := map[string]string{}
	if c.ShopifySecret != "" {
		secrets[names.Default] = c.ShopifySecret
	}
	for _, brand := range c.Brands {
		if brand.ShopifySecret != "" {
			secrets[brand.Name] = brand.ShopifySecret
		}
	}
	return secrets
}

// brandShopifySecret refuses a second key for the brand default, because one of the two would be ignored.
func (c *Config) brandShopifySecret(brand string) parser[string] {
	return func(value string) (string, error) {
		if brand == names.Default && c.ShopifySecret != "" && c.ShopifySecret != value {
			return "", errors.New("differs from SHOPIFY_WEBHOOK_SECRET, which is for this brand too; keep one of them")
		}
		return oneLine(value)
	}
}
