package config

// relations names what is missing, and the settings that are wrong only together.
// It asks env what is set, so that a malformed value is not also called missing.
func (c *Config) relations(env map[string]string, needs Need) (mistakes []string) {
	set := func(name string) bool { return isSet(env, name) }
	refuse := func(wrong bool, mistake string) {
		if wrong {
			mistakes = append(mistakes, mistake)
		}
	}

	refuse(needs&NeedDatabase != 0 && !set("DATABASE_URL"),
		"DATABASE_URL is required, such as postgres://user:password@host:5432/shop")
	refuse(c.SupportPassword != "" && c.SupportPassword == c.AdminPassword,
		"SENDONCE_SUPPORT_PASSWORD must differ from SENDONCE_ADMIN_PASSWORD, or support could sign in as admin")
	refuse(c.SupportPassword != "" && c.SupportPassword == c.APIToken,
		"SENDONCE_SUPPORT_PASSWORD must differ from SENDONCE_API_TOKEN, or support could send texts")
	refuse(c.WebhookURL != "" && !set("SENDONCE_WEBHOOK_SECRET"),
		"SENDONCE_WEBHOOK_SECRET is required with SENDONCE_WEBHOOK_URL; "+webhookSecretRecipe)
	return mistakes
}

func given(value string) bool { return value != "" && value != `""` && value != "''" }

// gatewayLacks names what the environment's gateway needs and does not have.
func (c *Config) gatewayLacks(env map[string]string) []string {
	if c.Gateway == "" { // The name is misspelt, so what it needs is unknown.
		return nil
	}
	return providerNamed(c.Gateway).Lacks(func(name string) bool { return isSet(env, name) }, c.PublicURL)
}
