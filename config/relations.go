package config

import "regexp"

// relations names what is missing, and the settings that are wrong only together.
// It asks env what is set, so that a malformed value is not also called missing.
func (c *Config) relations(env map[string]string, needs Need) (mistakes []string) {
	set := func(name string) bool { return given(env[name]) }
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
	return lacks(c.Gateway, c.PublicURL, func(name string) bool { return given(env[name]) })
}

// gatewaySetting finds a setting's name in an error, so that a route's error can show the file's key instead.
var gatewaySetting = regexp.MustCompile(`\b(TWILIO_|BIRD_|SENDONCE_GATEWAY)[A-Z_]*`)

// lacks names the settings that a gateway needs and that are not set.
func lacks(gateway, publicURL string, set func(name string) bool) (mistakes []string) {
	refuse := func(wrong bool, mistake string) {
		if wrong {
			mistakes = append(mistakes, mistake)
		}
	}
	switch gateway {
	case "twilio":
		token, key, secret := set("TWILIO_AUTH_TOKEN"), set("TWILIO_API_KEY"), set("TWILIO_API_SECRET")
		refuse(!set("TWILIO_ACCOUNT_SID"), "TWILIO_ACCOUNT_SID is required; it is in the Twilio console, and starts with AC")
		refuse(!token && !key && !secret, "TWILIO_AUTH_TOKEN is required, or else TWILIO_API_KEY with TWILIO_API_SECRET")
		refuse(key && !secret, "TWILIO_API_SECRET is required with TWILIO_API_KEY")
		refuse(secret && !key, "TWILIO_API_KEY is required with TWILIO_API_SECRET")
		refuse(!token && (key || secret) && publicURL != "",
			"TWILIO_AUTH_TOKEN is required with SENDONCE_PUBLIC_URL: Twilio signs callbacks with it, even when an API key sends")
		refuse(!set("TWILIO_FROM") && !set("TWILIO_MESSAGING_SERVICE_SID"),
			"TWILIO_FROM is required, such as +12025550100, or else TWILIO_MESSAGING_SERVICE_SID")
	case "bird":
		refuse(!set("BIRD_API_KEY"), "BIRD_API_KEY is required when SENDONCE_GATEWAY is bird")
		refuse(!set("BIRD_FROM"), "BIRD_FROM is required when SENDONCE_GATEWAY is bird, such as +12025550100")
	}
	return mistakes
}
