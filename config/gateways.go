package config

func (t *Twilio) settings() []setting {
	return []setting{{
		name: "TWILIO_ACCOUNT_SID", read: into(&t.AccountSID, alphanumeric("AC")),
		meaning: "The account, which starts with `AC`. Required.",
		advice:  "Change it only when no notice is in doubt, because another account cannot look those up.",
	}, {
		name: "TWILIO_AUTH_TOKEN", secret: true, read: into(&t.AuthToken, alphanumeric("")),
		meaning: "The account's auth token.",
		advice:  "sendonce sends with it, unless there is an API key, and checks Twilio's signatures with it. You can leave it out only if you have an API key and no `SENDONCE_PUBLIC_URL`. With a wrong one, notices wait as `pending`, and Twilio's callbacks are refused.",
	}, {
		name: "TWILIO_API_KEY", read: into(&t.APIKey, alphanumeric("SK")),
		meaning: "An API key to send with, which starts with `SK`.",
		advice:  "It needs `TWILIO_API_SECRET`. Let it create, read and list messages, or sendonce cannot find out what became of a text.",
	}, {
		name: "TWILIO_API_SECRET", secret: true, read: into(&t.APISecret, alphanumeric("")),
		meaning: "The API key's secret.",
		advice:  "With a wrong one, notices wait as `pending`.",
	}, {
		name: "TWILIO_FROM", read: into(&t.From, sender),
		meaning: "The sender: a phone number with its `+`, a short code, or a name of up to 11 characters.",
		advice:  "It is required unless you set a messaging service. An ordinary number sends about one segment a second, and Twilio queues the rest, so set `SENDONCE_RATE` to match.",
	}, {
		name: "TWILIO_MESSAGING_SERVICE_SID", read: into(&t.MessagingServiceSID, alphanumeric("MG")),
		meaning: "A messaging service that picks the sender, which starts with `MG`.",
		advice:  "With a wrong one, notices wait as `pending`.",
	}, {
		name: "TWILIO_BASE_URL", fallback: "https://api.twilio.com", read: into(&t.BaseURL, baseURL),
		meaning: "Twilio's address. Change it for a regional host or the simulator.",
		advice:  "Your credentials are sent there.",
	}}
}

func (b *Bird) settings() []setting {
	return []setting{{
		name: "BIRD_API_KEY", secret: true, read: into(&b.APIKey, birdKey),
		meaning: "The API key, which looks like `bk_<region>_<token>`. Required with Bird.",
		advice:  "A new key can count as a new account, which cannot look up the notices that are in doubt. Read [Gateways](gateways.md) before you change it.",
	}, {
		name: "BIRD_FROM", read: into(&b.From, sender),
		meaning: "The sender: a phone number with its `+`, a short code, or a name of up to 11 characters.",
		advice:  "It is required with Bird. Change it only when no notice is in doubt, because Bird refuses a repeated request that differs from the first.",
	}, {
		name: "BIRD_BASE_URL", read: into(&b.BaseURL, baseURL),
		meaning: "The address of the simulator or a proxy.",
		advice:  "When it is unset, sendonce uses Bird's host for the key's region. Your key is sent there.",
	}}
}
