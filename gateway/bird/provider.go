package bird

import (
	"errors"

	"github.com/sendonce/sendonce/gateway"
)

// Provider tells package config how Bird is set up.
func Provider() gateway.Provider {
	return gateway.Provider{Name: "bird", Title: "Bird", Settings: settings(), Lacks: lacks, New: fromSettings}
}

func settings() []gateway.Setting {
	return []gateway.Setting{{
		Name: "BIRD_API_KEY", Secret: true, Role: gateway.RoleAccount, Check: checkKey,
		Meaning: "The API key, which looks like `bk_<region>_<token>`. Required with Bird.",
		Advice:  "Read [this](gateways.md#changing-the-api-key) before you change it.",
	}, {
		Name: "BIRD_FROM", Role: gateway.RoleFrom,
		Meaning: "The sender, in the same forms as Twilio's. Required with Bird.",
		Advice:  "Change it only when nothing is `sending` or `unconfirmed`.",
	}, {
		Name: "BIRD_BASE_URL", Role: gateway.RoleBaseURL,
		Meaning: "The address of the simulator or a proxy, in place of the key's region.",
		Advice:  "Your key is sent there.",
	}}
}

func lacks(given func(string) bool, _ string) (mistakes []string) {
	if !given("BIRD_API_KEY") {
		mistakes = append(mistakes, "BIRD_API_KEY is required when SENDONCE_GATEWAY is bird")
	}
	if !given("BIRD_FROM") {
		mistakes = append(mistakes, "BIRD_FROM is required when SENDONCE_GATEWAY is bird, such as +12025550100")
	}
	return mistakes
}

func fromSettings(values map[string]string, _ string) (gateway.Gateway, error) {
	return New(Config{APIKey: values["BIRD_API_KEY"], From: values["BIRD_FROM"], BaseURL: values["BIRD_BASE_URL"]})
}

func checkKey(value string) error {
	if !apiKeyPattern.MatchString(value) {
		return errors.New("must read bk_<region>_<token>, such as bk_eu1_ and then the token")
	}
	return nil
}
