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
		Advice:  "A new key can count as a new account, which cannot look up the notices that are in doubt. Read [Gateways](gateways.md) before you change it.",
	}, {
		Name: "BIRD_FROM", Role: gateway.RoleFrom,
		Meaning: "The sender: a phone number with its `+`, a short code, or a name of up to 11 characters.",
		Advice:  "It is required with Bird. Change it only when no notice is in doubt, because Bird refuses a repeated request that differs from the first.",
	}, {
		Name: "BIRD_BASE_URL", Role: gateway.RoleBaseURL,
		Meaning: "The address of the simulator or a proxy.",
		Advice:  "When it is unset, sendonce uses Bird's host for the key's region. Your key is sent there.",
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
