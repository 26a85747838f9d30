package config

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"unicode"
)

const webhookSecretRecipe = "make one with: echo whsec_$(openssl rand -base64 32)"

func (c *Config) readWebhookSecrets(value string) (err error) {
	// A stray comma is what "$NEW,$OLD" leaves once the old secret is unset.
	secrets := slices.DeleteFunc(strings.Split(value, ","), func(secret string) bool { return trim(secret) == "" })
	switch len(secrets) {
	case 0:
		return errors.New("holds only commas; " + webhookSecretRecipe)
	case 1:
	case 2:
		if c.WebhookSecondSecret, err = webhookSecret(trim(secrets[1])); err != nil {
			return errors.New("has a second secret, after the comma, which " + err.Error())
		}
	default:
		return errors.New("holds more than two secrets; keep the new one and the one that it replaces")
	}
	c.WebhookSecret, err = webhookSecret(trim(secrets[0]))
	return err
}

func webhookSecret(value string) (string, error) {
	encoded := strings.TrimPrefix(value, "whsec_")
	if key, err := base64.StdEncoding.DecodeString(encoded); err != nil || len(key) == 0 {
		return "", errors.New("must be whsec_ and then base64; " + webhookSecretRecipe)
	}
	return "whsec_" + encoded, nil
}

func webhookEvents(value string) ([]string, error) {
	events := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	unknown := func(event string) bool { return event != "notice" && event != "outbox" && event != "reply" }
	if len(events) == 0 || slices.ContainsFunc(events, unknown) {
		return nil, errors.New("must be any of notice, reply and outbox, with commas between")
	}
	slices.Sort(events)
	return slices.Compact(events), nil
}
