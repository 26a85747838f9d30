package twilio

import (
	"errors"
	"regexp"
	"strings"

	"github.com/sendonce/sendonce/gateway"
)

// Provider tells package config how Twilio is set up.
func Provider() gateway.Provider {
	return gateway.Provider{Name: "twilio", Title: "Twilio", Settings: settings(), Lacks: lacks, New: fromSettings}
}

func settings() []gateway.Setting {
	return []gateway.Setting{{
		Name: "TWILIO_ACCOUNT_SID", Role: gateway.RoleAccount, Check: alphanumeric("AC"),
		Meaning: "The account, which starts with `AC`. Required.",
	}, {
		Name: "TWILIO_AUTH_TOKEN", Secret: true, Check: alphanumeric(""),
		Meaning: "The account's auth token.",
		Advice:  "You can leave it out only if you have an API key and no `SENDONCE_PUBLIC_URL`.",
	}, {
		Name: "TWILIO_API_KEY", Check: alphanumeric("SK"),
		Meaning: "An API key to send with, which starts with `SK`.",
		Advice:  "Let it create, read and list messages.",
	}, {
		Name: "TWILIO_API_SECRET", Secret: true, Check: alphanumeric(""),
		Meaning: "The API key's secret.",
	}, {
		Name: "TWILIO_FROM", Role: gateway.RoleFrom,
		Meaning: "The sender: a phone number with its `+`, a short code, or a name of up to 11 characters.",
		Advice:  "It is required unless you set a messaging service. An ordinary number sends about one segment a second.",
	}, {
		Name: "TWILIO_MESSAGING_SERVICE_SID", Role: gateway.RoleService, Check: alphanumeric("MG"),
		Meaning: "A messaging service that picks the sender, which starts with `MG`.",
	}, {
		Name: "TWILIO_BASE_URL", Default: defaultBaseURL, Role: gateway.RoleBaseURL,
		Meaning: "The address of [a region](gateways.md#regions) or the simulator.",
		Advice:  "Your credentials are sent there.",
	}}
}

func lacks(given func(string) bool, publicURL string) (mistakes []string) {
	refuse := func(wrong bool, mistake string) {
		if wrong {
			mistakes = append(mistakes, mistake)
		}
	}
	token, key, secret := given("TWILIO_AUTH_TOKEN"), given("TWILIO_API_KEY"), given("TWILIO_API_SECRET")
	refuse(!given("TWILIO_ACCOUNT_SID"), "TWILIO_ACCOUNT_SID is required; it is in the Twilio console, and starts with AC")
	refuse(!token && !key && !secret, "TWILIO_AUTH_TOKEN is required, or else TWILIO_API_KEY with TWILIO_API_SECRET")
	refuse(key && !secret, "TWILIO_API_SECRET is required with TWILIO_API_KEY")
	refuse(secret && !key, "TWILIO_API_KEY is required with TWILIO_API_SECRET")
	refuse(!token && (key || secret) && publicURL != "",
		"TWILIO_AUTH_TOKEN is required with SENDONCE_PUBLIC_URL: Twilio signs callbacks with it, even when an API key sends")
	refuse(!given("TWILIO_FROM") && !given("TWILIO_MESSAGING_SERVICE_SID"),
		"TWILIO_FROM is required, such as +12025550100, or else TWILIO_MESSAGING_SERVICE_SID")
	return mistakes
}

func fromSettings(values map[string]string, publicURL string) (gateway.Gateway, error) {
	return New(Config{
		AccountSID: values["TWILIO_ACCOUNT_SID"], AuthToken: values["TWILIO_AUTH_TOKEN"],
		APIKey: values["TWILIO_API_KEY"], APISecret: values["TWILIO_API_SECRET"],
		From: values["TWILIO_FROM"], MessagingServiceSID: values["TWILIO_MESSAGING_SERVICE_SID"],
		BaseURL: values["TWILIO_BASE_URL"], PublicURL: publicURL,
	})
}

var alphanumericPattern = regexp.MustCompile(`^[A-Za-z0-9]+$`)

// alphanumeric is all that twilio-go accepts as a credential. The prefix catches a
// value that was pasted under the wrong name.
func alphanumeric(prefix string) func(string) error {
	return func(value string) error {
		switch {
		case !strings.HasPrefix(value, prefix):
			return errors.New("must start with " + prefix + "; copy it from the Twilio console")
		case !alphanumericPattern.MatchString(value):
			return errors.New("must hold only letters and digits; copy it from the Twilio console")
		}
		return nil
	}
}
